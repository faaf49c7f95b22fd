"""The live topics, as arrays. Topic `id` lives in slot `slot_of(id)`."""

from typing import NamedTuple

import numpy as np

from tdt_tui.engine.compiled import Floats, Ints, Table, shared, step
from tdt_tui.engine.memory import aligned_zeros
from tdt_tui.engine.postlog import NO_TOPIC
from tdt_tui.engine.text.reading import MOST_WORDS
from tdt_tui.engine.text.vocabulary import TERMS

SLOTS = 1 << 15
NO_SLOT = -1
NEVER = np.inf
NOT_A_FLOOD, COPY_PASTE, ONE_ACCOUNT = range(3)
NO_RHYTHM, DAILY, WEEKLY = range(3)

# All that is read of a candidate topic, kept apart so that it fits the processor's cache.
HEAD = np.dtype(
    [
        ("id", "i8"),
        ("last_seen", "f8"),
        ("life", "f4"),  # It ends after this long without a post.
        ("pull", "f4"),  # Turns a dot product with its centre into a score.
        ("dot", "f4"),  # This and the next are sums for the search under way.
        ("largest_term", "f4"),
    ]
)
MATCH = np.dtype([("slot", "i8"), ("dot", "f4"), ("largest_term", "f4")])
# `topic` is the low bits of an id, so an entry for an ended topic is seen to be stale.
ENTRY = np.dtype([("topic", "u4"), ("weight", "f4")])
TOPIC = np.dtype(
    [
        ("size", "i8"),
        ("mass", "f8"),  # Vectors summed in its centre.
        ("lengths", "f8"),  # The sum of their lengths.
        ("squared_norm", "f8"),
        ("first_seen", "f8"),
        ("mean_time", "f8"),  # Of its recent posts.
        ("first_post", "i8"),  # This and the next two are serial numbers.
        ("last_post", "i8"),
        ("headline", "i8"),
        ("headline_fit", "f8"),
        ("terms", "i8"),  # In its centre.
        ("merge_at", "i8"),  # The size at which it next looks for a twin.
        ("heat", "f8"),  # Posts, faded to the time of the last.
        ("voices", "f8"),  # The share of its posts that are not repetition.
        ("flood", "i8"),
        ("rhythm", "i8"),
        ("major_posts", "i8"),
        ("major_span", "f8"),
        ("in_span", "i8"),  # Its posts within the major span, when it was last judged.
        ("judge_at", "i8"),  # The size at which it is next judged.
        ("probability", "f8"),
        ("alerted_at", "f8"),
        ("major_at", "f8"),
    ]
)


class Topics(NamedTuple):
    """A centre is the sum of a topic's post vectors, cut to its strongest terms. The index is the centres by term."""

    heads: Table
    rows: Table
    centre_terms: Ints  # slot, place
    centre_weights: Floats
    entries: Table  # term, place. A row is one line of the processor's cache.
    vagueness: Ints  # By term.
    touched: Ints  # The slots met by the search under way, with repeats.
    matches: Table
    last_id: Ints


def new_topics(centre_width: int = 128, index_width: int = 8) -> Topics:
    return Topics(
        aligned_zeros(HEAD, SLOTS),
        aligned_zeros(TOPIC, SLOTS),
        aligned_zeros(np.int32, SLOTS, centre_width),
        aligned_zeros(np.float32, SLOTS, centre_width),
        aligned_zeros(ENTRY, TERMS, index_width),
        np.zeros(TERMS, np.uint8),
        np.zeros(max(centre_width, MOST_WORDS) * index_width, np.uint32),
        np.zeros(max(centre_width, MOST_WORDS) * index_width + 1, MATCH),
        np.zeros(1, np.int64),
    )


def live_slots(topics: Topics, now: float) -> Ints:
    heads = topics.heads
    return np.flatnonzero((heads["id"] != NO_TOPIC) & (now - heads["last_seen"] <= heads["life"]))


@shared
def slot_of(topic: int) -> int:
    return topic & (SLOTS - 1)


@step
def is_live(topics: Topics, slot: int, now: float) -> bool:
    head = topics.heads[slot]
    return bool(head.id != NO_TOPIC and now - head.last_seen <= head.life)
