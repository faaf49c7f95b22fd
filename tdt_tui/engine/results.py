"""Where the hot loop leaves what it finds in a batch."""

from typing import NamedTuple

import numpy as np

from tdt_tui.engine.alerts.judge import JUDGEMENT
from tdt_tui.engine.compiled import Floats, Ints, Table
from tdt_tui.engine.hashing import Key
from tdt_tui.engine.text.reading import MOST_WORDS
from tdt_tui.engine.text.vocabulary import TERM_NOTE
from tdt_tui.engine.topics.traces import BANDS, HASHES

MOST_MERGES_AT_ONCE = 6

PROGRESS = np.dtype([(name, "i8") for name in ("posts", "merges", "judgements", "alert", "slot", "window_closed")])


class Results(NamedTuple):
    """What a batch has come to so far. Post i's vector is `terms` and `weights` from `starts[i]` to `starts[i + 1]`."""

    progress: Table
    topics: Ints
    sizes: Ints
    opens_window: Table
    starts: Ints
    terms: Ints
    weights: Floats
    merges: Ints  # Rows of (absorbed, survivor).
    judgements: Table
    term_notes: Table
    bands: Ints
    least_hashes: Ints


def new_results(posts: int) -> Results:
    return Results(
        np.zeros(1, PROGRESS),
        np.zeros(posts, np.int64),
        np.zeros(posts, np.int64),
        np.zeros(posts, bool),
        np.zeros(posts + 1, np.int64),
        np.empty(posts * MOST_WORDS, np.int32),
        np.empty(posts * MOST_WORDS, np.float32),
        np.empty((posts * MOST_MERGES_AT_ONCE, 2), np.int64),
        np.empty(posts, JUDGEMENT),
        np.empty(posts * MOST_WORDS, TERM_NOTE),
        np.empty(BANDS, Key),
        np.empty(HASHES, np.uint32),
    )
