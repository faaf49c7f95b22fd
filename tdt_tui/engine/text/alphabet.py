"""What each Unicode character is to the scanner, and the form in which it is compared."""

import sys
import unicodedata

import numpy as np
lazy import regex

from tdt_tui.engine.compiled import Table, cached_array

# The order matters: the scanner tests ranges of it.
SPACE, PUNCTUATION, EMOJI, SILENT, LOWER, UPPER, DIGIT, KATAKANA, HANGUL, HAN_OR_HIRAGANA, SOUTHEAST_ASIAN = range(11)

CHARACTER = np.dtype([("folded", "u4"), ("kind", "u4")])

# Later patterns win.
_PATTERNS = {
    SPACE: r"[\s\p{Cc}]",
    LOWER: r"[\p{L}\p{M}]",
    UPPER: r"[\p{Lu}\p{Lt}]",
    EMOJI: r"[\p{Extended_Pictographic}\p{Regional_Indicator}]",
    KATAKANA: r"[\p{Katakana}ーｰ]",
    HANGUL: r"\p{Hangul}",
    HAN_OR_HIRAGANA: r"[\p{Han}\p{Hiragana}]",
    SOUTHEAST_ASIAN: r"\p{Line_Break=Complex_Context}",
    DIGIT: r"\p{Nd}",
    # Part of a word, but often left out by its writers: accents, vowel points, joiners, selectors, stretching.
    SILENT: r"[\p{Inherited}\u00ad\u0640\u0591-\u05bd\u05c1\u05c2\u05c7]",
}
_ACCENTS = dict.fromkeys(range(0x300, 0x370))
_SAME_LETTER = {"ı": "i"}


def load_alphabet() -> Table:
    """A CHARACTER for every code point."""
    return cached_array("alphabet", _build)


def _build() -> Table:
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    table = np.zeros(len(everything), CHARACTER)
    table["kind"] = PUNCTUATION
    table["folded"] = np.arange(len(everything))
    for kind, pattern in _PATTERNS.items():
        for match in regex.finditer(f"{pattern}+", everything):
            table["kind"][match.start() : match.end()] = kind
    for match in regex.finditer(r"[\p{Changes_When_Casefolded}\P{Decomposition_Type=None}ı]", everything):
        table["folded"][match.start()] = ord(_fold(match[0]))
    return table


def _fold(character: str) -> str:
    """Drop case, accents and decorative variants such as full-width or bold letters."""
    plain = unicodedata.normalize("NFKD", character).casefold().translate(_ACCENTS)
    plain = unicodedata.normalize("NFC", plain)
    return _SAME_LETTER.get(plain, plain) if len(plain) == 1 else character.lower()[0]
