"""A ring of facts about the latest posts. Each topic's posts form a chain through it, newest first.

Counts over time are read from the chain when they are wanted, so they stay exact when topics merge.
"""

import numpy as np

from tdt_tui.engine.compiled import Ints, Table, kernel, shared, step

LOGGED_POSTS = 1 << 20
NO_POST = 0
NO_TOPIC = 0

ENTRY = np.dtype(
    [
        ("time", "f8"),  # The clock when it arrived.
        ("topic", "i8"),
        ("previous", "i8"),  # The serial number of the topic's post before it.
        ("window", "i8"),
        ("author", "u8"),
        ("followers", "u4"),
        ("is_retweet", "?"),
        ("is_copy", "?"),  # A near-duplicate of an earlier post, other than a retweet.
    ],
    align=True,
)


def new_log() -> Table:
    return np.zeros(LOGGED_POSTS, ENTRY)


@shared
def place(serial: int) -> int:
    return serial & (LOGGED_POSTS - 1)


@step
def oldest_logged(newest: int) -> int:
    return max(newest - LOGGED_POSTS, NO_POST) + 1


@step
def interleave(log: Table, newest: int, head: int, other_head: int, topic: int) -> int:
    """Weave another chain into a topic's, and return the head of the whole."""
    oldest, whole, later = oldest_logged(newest), max(head, other_head), NO_POST
    while other_head >= oldest:
        serial = max(head, other_head)
        if later != NO_POST:
            log[place(later)].previous = serial
        entry = log[place(serial)]
        entry.topic, later = topic, serial
        if serial == head:
            head = entry.previous
        else:
            other_head = entry.previous
    if later != NO_POST:
        log[place(later)].previous = head
    return whole


@kernel
def latest_serials(log: Table, newest: int, heads: Ints, serials: Ints) -> None:
    """Fill each zeroed row of `serials` from the chain with that head, newest first."""
    for row in range(len(heads)):
        serial = heads[row]
        for column in range(serials.shape[1]):
            if serial < oldest_logged(newest):
                break
            serials[row, column] = serial
            serial = log[place(serial)].previous
