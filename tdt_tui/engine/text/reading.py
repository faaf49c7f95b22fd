"""Turn a batch of posts into columns. Nothing here depends on earlier posts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tdt_tui.engine.compiled import Ints, Row, Table, kernel, step
from tdt_tui.engine.hashing import NO_KEY, Strings, bucket, key_of, pack
from tdt_tui.engine.text.alphabet import SILENT
from tdt_tui.engine.text.lexicon import word_key
from tdt_tui.engine.text.scanner import (
    BEGINNING,
    HASHTAG,
    HASHTAG_PART,
    LINK,
    MENTION,
    NAME,
    NUMBER,
    PICTURE,
    WORD,
    Reference,
    Scratch,
    body_start,
    load_reference,
    new_scratch,
    retweeted_author,
    scan,
)
from tdt_tui.errors import InputError
from tdt_tui.posts import EPOCH, Post

MOST_WORDS = 64  # Usable ones, in a post.
COMMON_WORD = 55  # From this commonness a word may be part of a phrase, but never stands alone.
STOP_WORD = 63  # The commonness from which a word is dropped.
FAMILIES = 1 << 14

POST = np.dtype(
    [
        ("time", "f8"),
        ("id", "u8"),
        ("author", "u8"),
        ("original", "u8"),  # What it retweets.
        ("source", "u8"),  # Whom it retweets, where its text says.
        ("parent", "u8"),  # What it quotes or replies to.
        ("opening", "u8"),  # The start of its text, which a clipped retweet shares with its original.
        ("first_word", "i4"),
        ("end_word", "i4"),
        ("followers", "u4"),
        ("tags", "u2"),  # Hashtags and mentions.
        ("is_retweet", "?"),
    ],
    align=True,
)
USABLE_WORD = np.dtype(
    [
        ("key", "u8"),
        ("start", "i8"),
        ("length", "i4"),
        ("family", "u2"),  # Shared by words that begin alike, such as the many hashtags made from a search term.
        ("kind", "u1"),
        ("commonness", "u1"),
    ]
)

_FIELDS = 5
_OPENING_CHARACTERS = 90
_FIRST_LETTERS = 5
_RARE_WORD = 42
_NUMBER_COMMONNESS = 40  # Word lists say little of numbers and emoji.
_PICTURE_COMMONNESS = 54
_MOST_FOLLOWERS = 2**32 - 1


class Reading(NamedTuple):
    posts: Table
    words: Table
    characters: Ints


def read_posts(posts: Sequence[Post]) -> Reading:
    rows = np.empty(len(posts), POST)
    try:
        rows["time"] = [(post.created_at - EPOCH).total_seconds() for post in posts]
    except TypeError:
        raise InputError("a post's created_at must be a datetime with a time zone") from None
    rows["followers"] = np.array([post.followers for post in posts], float).clip(0, _MOST_FOLLOWERS)
    strings = pack([s for p in posts for s in (p.text, p.id, p.author, p.retweet_of, p.quote_of or p.reply_to)])
    reading = Reading(rows, np.empty(len(posts) * MOST_WORDS, USABLE_WORD), strings.characters)
    _read(load_reference(), strings, new_scratch(), reading)
    return reading


@kernel
def _read(reference: Reference, strings: Strings, scratch: Scratch, reading: Reading) -> None:
    text, words = strings.characters, 0
    for index in range(len(reading.posts)):
        post, starts = reading.posts[index], strings.starts[index * _FIELDS :]
        body = body_start(reference.alphabet, text, starts[0], starts[1])
        post.id = key_of(text, starts[1], starts[2])
        post.author = word_key(reference.alphabet, text, starts[2], starts[3]) if starts[3] > starts[2] else NO_KEY
        post.original = key_of(text, starts[3], starts[4])
        post.source = retweeted_author(reference.alphabet, text, starts[0], body)
        post.parent = key_of(text, starts[4], starts[5])
        post.opening = key_of(text, body, min(starts[1], body + _OPENING_CHARACTERS))
        post.is_retweet = body > starts[0] or post.original != NO_KEY
        count = scan(reference, text, body, starts[1], scratch)
        post.first_word = words
        words = _keep_usable(reference.alphabet, scratch.tokens[:count], post, reading)
        post.end_word = words


@step
def _keep_usable(alphabet: Table, tokens: Table, post: Row, reading: Reading) -> int:
    capitalised = plain = tags = 0
    for token in tokens:
        capitalised += token.kind == NAME
        plain += token.kind == WORD
        tags += token.kind == HASHTAG or token.kind == MENTION
    post.tags = tags
    end: int = post.first_word
    usable = 0
    for token in tokens:
        kept, is_usable = tokens[usable], token.commonness < STOP_WORD
        kept.key, kept.start, kept.end = token.key, token.start, token.end
        kept.kind, kept.commonness = token.kind, token.commonness
        usable += is_usable
    for token in tokens[:usable]:
        if end >= post.first_word + MOST_WORDS - 1:
            break
        word = reading.words[end]
        first_letter = token.start + (alphabet[reading.characters[token.start]].kind < SILENT)
        beginning = word_key(alphabet, reading.characters, first_letter, min(token.end, first_letter + _FIRST_LETTERS))
        word.key, word.start, word.length = token.key, token.start, token.end - token.start
        word.family = bucket(beginning, FAMILIES)
        # In a headline or a shout, a capital does not mark a name.
        word.kind = WORD if token.kind == NAME and capitalised > plain else token.kind
        word.commonness = _NUMBER_COMMONNESS if token.kind == NUMBER else token.commonness
        if token.kind == PICTURE:
            word.commonness = _PICTURE_COMMONNESS
        end += 1
        extra = reading.words[end]
        extra.key, extra.start, extra.length = beginning, first_letter, _FIRST_LETTERS
        extra.family, extra.commonness = word.family, word.commonness
        extra.kind = BEGINNING if token.kind <= NAME else HASHTAG_PART
        end += _is_rare_and_long(token, first_letter)
    return end


@step
def _is_rare_and_long(token: Row, first_letter: int) -> bool:
    """Such a word's beginning is a term too. It joins Syrian to Syria, and a name to its misspellings and tags."""
    is_word = (token.kind != NUMBER) & (token.kind != LINK)
    return bool(is_word & (token.commonness <= _RARE_WORD) & (token.end - first_letter > _FIRST_LETTERS))
