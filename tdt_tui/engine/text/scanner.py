"""Split text into tokens in one pass: words of any script, hashtags, mentions, emoji and links."""

from functools import cache
from typing import NamedTuple

import numpy as np

from tdt_tui.engine.compiled import Ints, Row, Table, prefetch, step
from tdt_tui.engine.hashing import NO_KEY, SEED, Key, bucket, extend, key_of
from tdt_tui.engine.text.alphabet import (
    DIGIT,
    EMOJI,
    HANGUL,
    KATAKANA,
    LOWER,
    PUNCTUATION,
    SILENT,
    SOUTHEAST_ASIAN,
    SPACE,
    UPPER,
    load_alphabet,
)
from tdt_tui.engine.text.lexicon import LANGUAGES, LANGUAGES_PER_WORD, RAREST, find_word, load_lexicon, word_key

MOST_TOKENS = 256  # The rest of a longer post is not read.
WORD, NAME, HASHTAG, HASHTAG_PART, NUMBER, PICTURE, MENTION, BEGINNING, LINK = range(9)
TOKEN = np.dtype([("key", "u8"), ("start", "i8"), ("end", "i8"), ("entry", "i4"), ("kind", "i2"), ("commonness", "i2")])

_HASH, _DOLLAR, _AT, _AMPERSAND, _SEMICOLON, _COLON, _DOT, _UNDERSCORE, _ELLIPSIS = map(ord, "#$@&;:._…")
_HTTP, _HTTPS, _WWW, _RETWEET = (np.array([ord(c) for c in text]) for text in ("http://", "https://", "www.", "rt @"))
_FLAG_LETTERS = (0x1F1E6, 0x1F1FF)
_HIRAGANA = (0x3041, 0x309F)
_HIRAGANA_ALONE = 61  # Japanese writes its grammar, and few of its subjects, in this script.
_JAMO = (0x3131, 0x318E)
_LONGEST_ENTITY = 8
_LONGEST_SYLLABIC_WORD = 5
_LONGEST_ALPHABETIC_WORD = 14
_FUNCTION_CHARACTER = 55  # A lone character this common is grammar, not part of an unknown word.
_FOREIGN_DISCOUNT = 5
_SINGLE_LETTER = 70
_EXCLAMATION = 63  # Laughter or a wail opens with one letter three times, or is bare Korean jamo: "wwww", "ㅠㅠ".


class Reference(NamedTuple):
    """The fixed tables that the scanner reads."""

    alphabet: Table
    lexicon: Table


class Scratch(NamedTuple):
    """Where the scanner leaves one post's tokens."""

    tokens: Table
    votes: Ints


@cache
def load_reference() -> Reference:
    return Reference(load_alphabet(), load_lexicon())


def new_scratch() -> Scratch:
    return Scratch(np.zeros(MOST_TOKENS, TOKEN), np.zeros(LANGUAGES, np.int32))


@step
def body_start(alphabet: Table, text: Ints, start: int, end: int) -> int:
    """Where the text begins after any `RT @name:`."""
    if not _starts_with(alphabet, text, start, end, _RETWEET):
        return start
    position = _handle_end(alphabet, text, start + len(_RETWEET), end)
    while position < end and (text[position] == _COLON or alphabet[text[position]].kind == SPACE):
        position += 1
    return position


@step
def retweeted_author(alphabet: Table, text: Ints, start: int, body: int) -> Key:
    """The key of the name in the `RT @name:` that ends at `body`, or NO_KEY."""
    name = start + len(_RETWEET)
    return word_key(alphabet, text, name, _handle_end(alphabet, text, name, body)) if body > name else NO_KEY


@step
def scan(reference: Reference, text: Ints, start: int, end: int, scratch: Scratch) -> int:
    """Fill `scratch.tokens` from `text[start:end]`, and return their number. A token's key is that of its stem."""
    alphabet, tokens = reference.alphabet, scratch.tokens
    count, position = 0, start
    while position < end and count < MOST_TOKENS:
        character = alphabet[text[position]]
        after = position + 1
        if LOWER <= character.kind <= DIGIT:
            after = _run_end(alphabet, text, position, end, LOWER, DIGIT)
            if after + 2 < end and _is_link(alphabet, text, position, after, end):
                after = _link_end(text, after, end)
                count = _add(tokens, count, LINK, key_of(text, position, after), position, after)
            else:
                count = _add_word(alphabet, text, position, after, tokens, count)
        elif character.kind >= KATAKANA:
            after = _run_end(alphabet, text, position, end, character.kind, character.kind)
            count = _add_unspaced(reference, text, position, after, tokens, count)
        elif character.kind == EMOJI:
            if _FLAG_LETTERS[0] <= text[position] <= _FLAG_LETTERS[1]:
                after = min(position + 2, end)
            count = _add(tokens, count, PICTURE, key_of(text, position, after), position, after)
        elif character.kind == PUNCTUATION:
            after, count = _scan_marked(alphabet, text, position, end, tokens, count)
        position = after
    if count > 1 and text[end - 1] == _ELLIPSIS and tokens[count - 1].end >= end - 1:
        count -= 1  # A clipped retweet ends in half a word.
    _look_up(reference.lexicon, tokens, count, scratch.votes)
    return count


@step
def _scan_marked(alphabet: Table, text: Ints, start: int, end: int, tokens: Table, count: int) -> tuple[int, int]:
    """Read what a punctuation mark begins. Return where that ends, and the new count."""
    mark, after = alphabet[text[start]].folded, start + 1
    if mark == _AT:
        after = _handle_end(alphabet, text, after, end)
        if after > start + 1:
            count = _add(tokens, count, MENTION, word_key(alphabet, text, start, after), start, after)
            count = _add_parts(alphabet, text, start + 1, after, tokens, count)
    elif mark == _HASH or (mark == _DOLLAR and after < end and alphabet[text[after]].kind == UPPER):
        after = _handle_end(alphabet, text, after, end)
        if after > start + 1:
            count = _add(tokens, count, HASHTAG, word_key(alphabet, text, start + 1, after), start, after)
            count = _add_parts(alphabet, text, start + 1, after, tokens, count)
    elif mark == _AMPERSAND:
        name = after + 1 if after < end and text[after] == _HASH else after
        name_end = _run_end(alphabet, text, name, min(end, name + _LONGEST_ENTITY), LOWER, DIGIT)
        if name_end < end and text[name_end] == _SEMICOLON:
            after = name_end + 1
    return after, count


@step
def _add(tokens: Table, count: int, kind: int, key: Key, start: int, end: int) -> int:
    if count == MOST_TOKENS:
        return count
    token = tokens[count]
    token.key, token.kind, token.start, token.end = key, kind, start, end
    token.commonness = 0
    return count + 1


@step
def _add_word(alphabet: Table, text: Ints, start: int, end: int, tokens: Table, count: int) -> int:
    first = alphabet[text[start]].kind
    kind = NUMBER if first == DIGIT else NAME if first == UPPER else WORD
    count = _add(tokens, count, kind, word_key(alphabet, text, start, end), start, end)
    if end - start == 1:
        tokens[count - 1].commonness = _SINGLE_LETTER
    elif kind == WORD and end - start > 2 and text[start] == text[start + 1] == text[start + 2]:
        tokens[count - 1].commonness = _EXCLAMATION
    return count


@step
def _add_parts(alphabet: Table, text: Ints, start: int, end: int, tokens: Table, count: int) -> int:
    """Split a hashtag or mention at underscores, capitals and digits: `BBCNews24` gives `BBC`, `News` and `24`."""
    part = start
    for position in range(start + 1, end + 1):
        if position < end and not _begins_part(alphabet, text, position, end):
            continue
        if 1 < position - part < end - start and text[part] != _UNDERSCORE:
            kind = NUMBER if alphabet[text[part]].kind == DIGIT else HASHTAG_PART
            count = _add(tokens, count, kind, word_key(alphabet, text, part, position), part, position)
        part = position
    return count


@step
def _begins_part(alphabet: Table, text: Ints, position: int, end: int) -> bool:
    before, here = alphabet[text[position - 1]].kind, alphabet[text[position]].kind
    if before == UPPER and here == UPPER:
        return bool(position + 1 < end and alphabet[text[position + 1]].kind == LOWER)
    return bool(before != here and before != SILENT and here != SILENT and not (before == UPPER and here == LOWER))


@step
def _add_unspaced(reference: Reference, text: Ints, start: int, end: int, tokens: Table, count: int) -> int:
    """Take the longest known word at each place. A stretch between known words is a word too, often a name."""
    alphabet = reference.alphabet
    unknown = position = start
    while position < end and count < MOST_TOKENS and alphabet[text[start]].kind != KATAKANA:
        after = _known_word_end(reference, text, position, end)
        if after > position:
            if unknown < position:
                count = _add_piece(alphabet, text, unknown, position, tokens, count)
            count = _add_piece(alphabet, text, position, after, tokens, count)
            unknown = after
        position = max(after, position + 1)
    if unknown < end:
        count = _add_piece(alphabet, text, unknown, end, tokens, count)
    return count


@step
def _add_piece(alphabet: Table, text: Ints, start: int, end: int, tokens: Table, count: int) -> int:
    count = _add(tokens, count, WORD, word_key(alphabet, text, start, end), start, end)
    kana = jamo = 0
    for position in range(start, end):
        kana += _HIRAGANA[0] <= text[position] <= _HIRAGANA[1]
        jamo += _JAMO[0] <= text[position] <= _JAMO[1]
    if kana == end - start:
        tokens[count - 1].commonness = _HIRAGANA_ALONE
    elif jamo == end - start:
        tokens[count - 1].commonness = _EXCLAMATION
    return count


@step
def _known_word_end(reference: Reference, text: Ints, start: int, end: int) -> int:
    script = reference.alphabet[text[start]].kind
    longest = _LONGEST_ALPHABETIC_WORD if script == SOUTHEAST_ASIAN else _LONGEST_SYLLABIC_WORD
    key, found = SEED, start
    for position in range(start, min(end, start + longest)):
        key = extend(key, reference.alphabet[text[position]].folded)
        commonness = reference.lexicon[find_word(reference.lexicon, key)].commonness[0]
        # Korean grammar follows its word, so a syllable with more after it is part of a name.
        alone = position == start and (script != HANGUL or position + 1 == end)
        if (alone and commonness >= _FUNCTION_CHARACTER) or (position > start and commonness > 0):
            found = position + 1
    return found


@step
def _look_up(lexicon: Table, tokens: Table, count: int, votes: Ints) -> None:
    """Give each word its stem, and its commonness in the language that the post's words vote for."""
    for voter in range(LANGUAGES):
        votes[voter] = 0
    for index in range(count):
        prefetch(lexicon, bucket(tokens[index].key, len(lexicon)))
    for token in tokens[:count]:
        token.entry = find_word(lexicon, token.key)
    for token in tokens[:count]:
        entry = lexicon[np.uint32(token.entry)]
        for rank in range(LANGUAGES_PER_WORD):
            votes[entry.languages[rank]] += entry.commonness[rank] * (token.kind <= NAME)
    standing = np.int32(0)
    for candidate in range(LANGUAGES):
        standing = max(standing, np.int32(votes[candidate] * LANGUAGES + candidate))
    language = int(standing % LANGUAGES)
    for token in tokens[:count]:
        entry = lexicon[np.uint32(token.entry)]
        token.key = entry.stem if entry.key != NO_KEY else token.key
        token.commonness = max(token.commonness, _commonness(entry, language))


@step
def _commonness(entry: Row, language: int) -> int:
    at_home = 0
    for rank in range(LANGUAGES_PER_WORD):
        at_home += entry.commonness[rank] * (entry.languages[rank] == language)
    return at_home or max(int(entry.commonness[0]), RAREST) - _FOREIGN_DISCOUNT


@step
def _run_end(alphabet: Table, text: Ints, position: int, end: int, lowest_kind: int, highest_kind: int) -> int:
    while position < end:
        kind = alphabet[text[position]].kind
        if not (lowest_kind <= kind <= highest_kind or kind == SILENT):
            break
        position += 1
    return position


@step
def _handle_end(alphabet: Table, text: Ints, position: int, end: int) -> int:
    while position < end and (alphabet[text[position]].kind >= SILENT or text[position] == _UNDERSCORE):
        position += 1
    return position


@step
def _is_link(alphabet: Table, text: Ints, start: int, word_end: int, end: int) -> bool:
    if text[word_end] == _COLON:
        return _starts_with(alphabet, text, start, end, _HTTPS) or _starts_with(alphabet, text, start, end, _HTTP)
    return bool((text[word_end] == _DOT) & (word_end - start == 3)) and _starts_with(alphabet, text, start, end, _WWW)


@step
def _link_end(text: Ints, position: int, end: int) -> int:
    while position < end and ord(" ") < text[position] <= ord("~"):
        position += 1
    return position


@step
def _starts_with(alphabet: Table, text: Ints, start: int, end: int, prefix: Ints) -> bool:
    matched = 0
    while matched < min(len(prefix), end - start) and alphabet[text[start + matched]].folded == prefix[matched]:
        matched += 1
    return matched == len(prefix)
