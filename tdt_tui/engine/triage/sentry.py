"""The part of triage that sees every post. It notes whose the post is, and pauses the hot loop for the few that matter.

A strand is a word, or a post with its retweets and replies, that is suddenly taken up.
"""

from typing import Any, NamedTuple

import numpy as np

from tdt_tui.durations import DAY
from tdt_tui.engine.compiled import Ints, Row, Table, kernel, shared, step
from tdt_tui.engine.hashing import NO_KEY, Key, bucket
from tdt_tui.engine.postlog import NO_TOPIC
from tdt_tui.engine.rough import exp2
from tdt_tui.engine.text.reading import COMMON_WORD, Reading
from tdt_tui.engine.text.scanner import BEGINNING, HASHTAG, HASHTAG_PART, MENTION
from tdt_tui.engine.topics.table import NEVER, NO_SLOT, Topics, slot_of

OURS, MASS_TAGGING = 1, 2  # What a post may be.
STRAND, LARGE_ACCOUNT, OLD_TOPIC = 1, 2, 4  # What it may call for a look at.
LABELLED_POSTS = 1 << 17
LEAST_FOLLOWERS = 50_000
PERSISTENT_AGE = 3 * DAY
PRIOR_USES = 4  # A word that has hardly been used belongs to no topic.

_MASS_MENTIONS, _MASS_THREAD = 10, 12
_CELLS, _SOURCES = 1 << 16, 1 << 14
_HALF_LIVES_PER_SPAN = 48
_SLOWER = 24  # A key's usual level is judged over so many half-lives.
_LEAST_STRAND, _LEAST_STRAND_SHARE = 4.0, 0.055  # In faded posts, and of the major threshold.
_NOVELTY = 0.4  # The share of a key's slowly faded uses that must be fresh.
_REGROWTH = 1.3
_LEAST_DEBT = 0.4
_RARE_WORD = 30  # The commonness at which a word counts in full.
_QUIET = 0.5
_LONGEST_FADE = 100.0

CELL = np.dtype(
    [
        ("key", "u8"),
        ("author", "u8"),  # The latest. One who repeats a word does not add to it.
        ("first_post", "i8"),
        ("owner", "i8"),  # The topic that holds most of its uses, if one does (Boyer and Moore's majority vote)...
        ("time", "f8"),
        ("since", "f8"),  # When it was last taken up after a quiet spell.
        ("fresh", "f4"),
        ("usual", "f4"),
        ("margin", "f4"),  # ...and by how many, faded like `usual`.
        ("bar", "f4"),  # It is not reported again below this.
    ],
    align=True,
)
DUTY = np.dtype(
    [
        ("is_on", "i8"),
        ("calls", "i8"),
        ("strand", "f8"),  # Its faded posts. The rest describe it too.
        ("since", "f8"),
        ("lead", "i8"),  # The serial number of the post that stands for it.
        ("owner", "i8"),
        ("is_thread", "i8"),
    ]
)
BARS = np.dtype([("topic", "i8"), ("followers", "i8"), ("size", "i8")])
SOURCE = np.dtype([("key", "u8"), ("labels", "u1")], align=True)


class Sentry(NamedTuple):
    duty: Table  # Whether triage is on, and what the latest post calls for.
    labels: Ints  # A ring, by serial number.
    sources: Table  # Labelled posts, for their retweets and replies to take after.
    cells: Table
    bars: Table  # By slot: below these, a topic needs no look.


def new_sentry(slots: int) -> Sentry:
    return Sentry(
        np.zeros(1, DUTY),
        np.zeros(LABELLED_POSTS, np.uint8),
        np.zeros(_SOURCES, SOURCE),
        np.zeros(_CELLS, CELL),
        np.zeros(slots, BARS),
    )


@shared
def half_life(clock: Row) -> float:
    return float(clock["major_span"] / _HALF_LIVES_PER_SPAN)


@shared
def least_strand(clock: Row) -> float:
    return float(max(_LEAST_STRAND_SHARE * clock["major_posts"], _LEAST_STRAND))


@shared
def rarity(commonness: Any) -> Any:
    return np.minimum(np.maximum((COMMON_WORD - 1.0 * commonness) / (COMMON_WORD - _RARE_WORD), 0.0), 1.0)


@step
def stand_watch(
    sentry: Sentry, accounts: Ints, clock: Row, topics: Topics, reading: Reading, post: Row, slot: int
) -> bool:
    """Note a post that has been placed, and return whether it calls for a look."""
    words = reading.words[post.first_word : post.end_word]
    duty = sentry.duty[0]
    sentry.labels[clock.posts % LABELLED_POSTS] = _label(sentry.sources, accounts, words, post)
    duty.strand, topic = 0, topics.heads[slot].id if slot != NO_SLOT else NO_TOPIC
    for word in words:
        if word.commonness < COMMON_WORD and (word.kind <= HASHTAG_PART or word.kind == BEGINNING):
            _count(sentry, clock, word.key, post.author, topic, False)
    if not post.is_retweet:
        _count(sentry, clock, post.id, post.author, topic, True)
    _count(sentry, clock, post.original if post.is_retweet else post.parent, post.author, topic, True)
    duty.calls = STRAND if duty.strand and _may_be_turn(sentry, topics, words, post, slot) else 0
    if slot != NO_SLOT:
        _check_topic(sentry, clock, topics, slot, post)
    if clock.far_ahead:  # An alert must not be dated before a post that it cites.
        duty.calls = 0
    return bool(duty.calls)


@step
def _may_be_turn(sentry: Sentry, topics: Topics, words: Table, post: Row, slot: int) -> bool:
    """A cheap test that spares most pauses: the strand is new to an alerted topic, or may use the words of one."""
    if post.parent != NO_KEY and sentry.duty[0].is_thread and not post.is_retweet:
        return True  # A reply does not hold the words of the post that leads it.
    if slot != NO_SLOT and _alerted_at(topics.rows[slot]) != NEVER:
        return bool(sentry.duty[0].since > _alerted_at(topics.rows[slot]))
    debt = 0.0
    for word in words:
        cell = sentry.cells[bucket(word.key, _CELLS)]
        if (
            cell.key == word.key
            and word.kind != HASHTAG_PART
            and _alerted_at(topics.rows[slot_of(cell.owner)]) != NEVER
        ):
            debt += rarity(word.commonness) * cell.margin / (cell.usual + PRIOR_USES)
    return debt >= _LEAST_DEBT


@step
def _alerted_at(topic: Row) -> float:
    return float(min(topic.alerted_at, topic.major_at))


@step
def _check_topic(sentry: Sentry, clock: Row, topics: Topics, slot: int, post: Row) -> None:
    topic, bars, duty = topics.rows[slot], sentry.bars[slot], sentry.duty[0]
    if bars.topic != topics.heads[slot].id:
        bars.topic, bars.followers, bars.size = topics.heads[slot].id, LEAST_FOLLOWERS, 0
    if _alerted_at(topic) != NEVER:
        duty.calls |= LARGE_ACCOUNT * (post.followers >= bars.followers)
    elif clock.now - topic.first_seen >= PERSISTENT_AGE and 3 * topic.size >= topic.major_posts:
        duty.calls |= OLD_TOPIC * (topic.size >= bars.size)


@step
def _label(sources: Table, accounts: Ints, words: Table, post: Row) -> int:
    labels = 0
    for account in accounts:
        labels |= OURS * (account == post.author or account == post.source)
    # A reply opens with everyone in its thread, whom its author did not choose.
    mentions, chosen, is_chosen = 0, 0, post.parent == NO_KEY and not post.is_retweet
    for word in words:
        is_chosen |= word.kind <= HASHTAG
        mentions += word.kind == MENTION
        chosen += is_chosen and word.kind == MENTION
    labels |= MASS_TAGGING * (chosen >= _MASS_MENTIONS or mentions >= _MASS_THREAD)
    if post.is_retweet:  # Its text is clipped, or missing.
        labels |= _labels_of(sources, post.original) | (_labels_of(sources, post.opening) & MASS_TAGGING)
    else:
        labels |= _labels_of(sources, post.parent) & MASS_TAGGING
        for key in (post.id, post.opening):
            if labels and key != NO_KEY:
                source = sources[bucket(key, _SOURCES)]
                source.key, source.labels = key, labels
    return labels


@step
def _labels_of(sources: Table, key: Key) -> int:
    source = sources[bucket(key, _SOURCES)]
    return np.int64(source.labels) if source.key == key else 0  # type: ignore[return-value]


@step
def _count(sentry: Sentry, clock: Row, key: Key, author: Key, topic: int, is_thread: bool) -> None:
    """Of the strands that a post lifts over their bars, the largest is reported, and a thread before its words."""
    if key == NO_KEY:
        return
    cell, duty = sentry.cells[bucket(key, _CELLS)], sentry.duty[0]
    _fade(cell, clock)
    if cell.key != key:
        if cell.usual > 1.5:  # A busy key keeps its cell until it has been worn down.
            cell.usual -= 1
            return
        cell.key, cell.author, cell.first_post, cell.fresh, cell.usual = key, NO_KEY, clock.posts, 0, 0
        cell.margin = 0
    voice = author if author != NO_KEY else Key(clock.posts)
    if cell.author == voice:
        return
    if cell.fresh < _QUIET:
        cell.since, cell.bar = clock.now, 0
    cell.author, cell.fresh, cell.usual = voice, cell.fresh + 1, cell.usual + 1
    cell.margin += 1 if cell.owner == topic else -1
    if cell.margin < 0:
        cell.owner, cell.margin = topic, -cell.margin
    if cell.fresh >= max(cell.bar, least_strand(clock), _NOVELTY * cell.usual):
        cell.bar = _REGROWTH * cell.fresh
        if cell.fresh * (1 + is_thread) > duty.strand:
            duty.strand, duty.since, duty.is_thread = cell.fresh, cell.since, is_thread
            duty.owner = cell.owner
            duty.lead = cell.first_post if is_thread else clock.posts


@step
def _fade(cell: Row, clock: Row) -> None:
    half_lives = max(clock.now - cell.time, 0.0) / half_life(clock)
    slow = exp2(-min(half_lives / _SLOWER, _LONGEST_FADE))
    cell.fresh *= exp2(-min(half_lives, _LONGEST_FADE))
    cell.time, cell.usual, cell.margin = clock.now, cell.usual * slow, cell.margin * slow


@kernel
def look_up(cells: Table, clock: Table, keys: Ints, found: Table) -> None:
    """Fill the zeroed `found` with each key's cell as it stands now, if it has one."""
    for index in range(len(keys)):
        if cells[bucket(keys[index], _CELLS)].key == keys[index]:
            found[index] = cells[bucket(keys[index], _CELLS)]
            _fade(found[index], clock[0])
