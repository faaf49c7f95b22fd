"""Find the other topics that may be telling the same story."""

import numpy as np

from tdt_tui.engine.compiled import Row, Table, step
from tdt_tui.engine.postlog import NO_TOPIC
from tdt_tui.engine.topics.clusterer import centre
from tdt_tui.engine.topics.index import search
from tdt_tui.engine.topics.table import NEVER, NO_SLOT, Topics, is_live

MOST_KIN = 6
_LEAST_SCORE = 0.01
KIN = np.dtype(
    [
        ("topic", "i8"),
        ("likeness", "f4"),
        ("lone", "f4"),
        ("idle", "f4"),
        ("age", "f4"),
        ("mean_age", "f4"),
        ("heat", "f4"),
        ("size", "i4"),
        ("is_major", "?"),
    ],
    align=True,
)


@step
def find_kin(topics: Topics, clock: Row, slot: int, least_size: int, kin: Table) -> None:
    """Fill `kin` with the likest topics of some size, in no order."""
    for relative in kin:
        relative.topic, relative.likeness, relative.is_major = NO_TOPIC, 0, False
    weakest = 0
    hopeless = _LEAST_SCORE * np.sqrt(topics.rows[slot].squared_norm)
    for match in topics.matches[: search(topics, centre(topics, slot), hopeless, NO_SLOT)]:
        other_slot, dot = match.slot, match.dot
        head, other = topics.heads[other_slot], topics.rows[other_slot]
        if other.size < least_size or other_slot == slot or not is_live(topics, other_slot, clock.now):
            continue
        likeness = dot / np.sqrt(topics.rows[slot].squared_norm * other.squared_norm)
        if likeness > kin[weakest].likeness:
            relative = kin[weakest]
            relative.topic, relative.likeness, relative.lone = head.id, likeness, match.lone
            relative.idle, relative.age = clock.now - head.last_seen, clock.now - other.first_seen
            relative.mean_age, relative.heat = clock.now - other.mean_time, other.heat
            relative.size, relative.is_major = other.size, other.major_at != NEVER
            for place in range(len(kin)):
                weakest = place if kin[place].likeness < kin[weakest].likeness else weakest
