"""General knowledge of words in 43 languages: their stems, and how common they are.

It stands in for stop lists, gives idf a starting point, and splits scripts that have no spaces.
Commonness is ten times the Zipf frequency: 30 is once in a million words, 60 once in a thousand.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
lazy from importlib.metadata import distribution

import numpy as np
lazy import Stemmer
lazy import wordfreq

from tdt_tui.engine.compiled import Floats, Ints, Table, cached_array, kernel, step
from tdt_tui.engine.hashing import NO_KEY, SEED, Key, Strings, bucket, extend, pack
from tdt_tui.engine.text.alphabet import SILENT, load_alphabet

LANGUAGES = 64  # Room for their numbers.
LANGUAGES_PER_WORD = 4
RAREST = 30  # The commonness of the rarest word listed.

ENTRY = np.dtype(
    [
        ("key", "u8"),
        ("stem", "u8"),
        ("languages", "u1", LANGUAGES_PER_WORD),  # Where it is commonest, in falling order.
        ("commonness", "u1", LANGUAGES_PER_WORD),
    ]
)
_SLOTS = 1_750_000  # Room to spare keeps probing short.
# Laughter, courtesies, swearing and talk of the network itself are far commoner in posts than in word lists.
_CHATTER = """
    lol lmao lmfao haha hahaha jaja jajaja kkk kkkk wkwk mdr omg wtf smh tbh idk ugh yeah wow gonna wanna guys
    hi hello hey please pls thank thanks gracias merci obrigado sorry happy love fuck fucking shit damn
    tweet tweets twitter retweet follow dm via フォロー ツイート リツイート
"""
_ADDED_FREQUENCY = dict.fromkeys(_CHATTER.split(), 0.001) | {"rt": 0.01}
_STEMMER_NAMES = {"nb": "no", "sh": "sr"}


def load_lexicon() -> Table:
    """A hash table of ENTRY, to be read with `find_word`."""
    return cached_array("lexicon", _build)


@step
def find_word(lexicon: Table, key: Key) -> int:
    """The slot that holds the word or, if it is unknown, an empty one."""
    slot = bucket(key, len(lexicon))
    while lexicon[slot].key != key and lexicon[slot].key != NO_KEY:
        slot = slot + 1 if slot + 1 < len(lexicon) else 0
    return slot


@step
def word_key(alphabet: Table, characters: Ints, start: int, end: int) -> Key:
    """A key that ignores case and accents."""
    key = SEED
    for code in characters[start:end]:
        character = alphabet[code]
        key = extend(key, character.folded) if character.kind != SILENT else key
    return key


def _build() -> Table:
    alphabet = load_alphabet()
    rows = []
    for number, (language, frequencies) in enumerate(_frequency_lists()):
        words = list(frequencies)
        keys, stems = np.empty((2, len(words)), Key)
        _word_keys(alphabet, pack(words), keys)
        _word_keys(alphabet, pack(_stems(language, words)), stems)
        # Spellings that fold to one key add up; the commonest gives the stem.
        keys, first, spelling = np.unique(keys, return_index=True, return_inverse=True)
        total: Table = np.bincount(spelling, list(frequencies.values()))
        rows.append((keys, stems[first], np.full(len(keys), number), total))
    keys, stems, languages, total = map(np.concatenate, zip(*rows, strict=True))
    order = np.argsort(-total, kind="stable")
    lexicon = np.zeros(_SLOTS, ENTRY)
    _insert(lexicon, keys[order], stems[order], languages[order], total[order])
    return lexicon


def _frequency_lists() -> Iterator[tuple[str, dict[str, float]]]:
    for language, path in sorted(wordfreq.available_languages("small").items()):
        frequencies: dict[str, float] = {}
        for centibels, words in enumerate(wordfreq.read_cBpack(path)):
            frequency = wordfreq.cB_to_freq(-centibels)
            # The scanner splits at apostrophes, so "don't" must make "don" common.
            for word in " ".join(words).replace("'", " ").split():
                frequencies[word] = frequencies.get(word, 0) + frequency
        for word in frequencies.keys() & _ADDED_FREQUENCY.keys():
            frequencies[word] += _ADDED_FREQUENCY[word]
        yield language, frequencies

    # wordfreq has no Thai. Importing pythainlp would make a folder in the user's home, so only its list is read.
    thai_list = Path(str(distribution("pythainlp").locate_file("pythainlp/corpus/tnc_freq.txt")))
    lines = thai_list.read_text("utf-8").splitlines()
    counts = {word: int(count) for word, count in (line.split("\t") for line in lines)}
    total = sum(counts.values())
    yield "th", {word: count / total for word, count in counts.items() if count / total >= 10 ** (RAREST / 10 - 9)}


def _stems(language: str, words: list[str]) -> list[str]:
    with suppress(KeyError):
        words = Stemmer.Stemmer(_STEMMER_NAMES.get(language, language), 0).stemWords(words)
    return words


@kernel
def _word_keys(alphabet: Table, words: Strings, keys: Ints) -> None:
    for word in range(len(keys)):
        keys[word] = word_key(alphabet, words.characters, words.starts[word], words.starts[word + 1])


@kernel
def _insert(lexicon: Table, keys: Ints, stems: Ints, languages: Ints, frequencies: Floats) -> None:
    """Rows come commonest first, so a word takes its stem from the language in which it is most at home."""
    for row in range(len(keys)):
        entry = lexicon[find_word(lexicon, keys[row])]
        if entry.key == NO_KEY:
            entry.key, entry.stem = keys[row], stems[row]
        for rank in range(LANGUAGES_PER_WORD):
            if entry.commonness[rank] == 0:
                entry.languages[rank] = languages[row]
                entry.commonness[rank] = round(10 * (np.log10(frequencies[row]) + 9))
                break
