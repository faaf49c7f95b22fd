"""What each theme has drawn at each update: authors, posts, retweets and typical posts."""

from typing import NamedTuple

import numpy as np

from tdt_tui.engine.clock import HISTORY
from tdt_tui.engine.compiled import Floats, Ints, Table, kernel
from tdt_tui.engine.hashing import NO_KEY, bucket, extend
from tdt_tui.engine.signals import AUTHORS, POSTS, RETWEETS
from tdt_tui.engine.themes.factorisation import NO_THEME, Codes, rank

_TYPICAL = 8  # More than are shown, since some will be copies or deleted.
_FIT_KEPT = 0.85  # At each update, so that newer posts take over.


class Ledger(NamedTuple):
    counts: Floats  # slot, update % HISTORY, what is counted
    totals: Floats  # update % HISTORY
    typical: Ints  # slot, place. Serial numbers.
    fits: Floats


def new_ledger(slots: int) -> Ledger:
    return Ledger(
        np.zeros((slots, HISTORY, 3)),
        np.ones(HISTORY),
        np.zeros((slots, _TYPICAL), np.int64),
        np.zeros((slots, _TYPICAL), np.float32),
    )


@kernel
def tally(ledger: Ledger, update: int, born: Ints, posts: Table, codes: Codes, scale: float, authors: Ints) -> None:
    """Count each post `scale` times for its strongest theme. `authors` is zeroed, and longer than `posts`."""
    now = update % HISTORY
    for slot in range(len(born)):
        for past in range(HISTORY if born[slot] == update else 1):
            for counted in range(3):
                ledger.counts[slot, (now + past) % HISTORY, counted] = 0
        for place in range(_TYPICAL):
            ledger.fits[slot, place] *= _FIT_KEPT
            if born[slot] == update:
                ledger.typical[slot, place] = ledger.fits[slot, place] = 0
    for index in range(len(posts)):
        post, slot = posts[index], codes.strongest[index]
        if slot == NO_THEME:
            continue
        key = extend(post.author, slot + 1)
        box = bucket(key, len(authors))
        while authors[box] != key and authors[box] != NO_KEY:
            box = box + 1 if box + 1 < len(authors) else 0
        ledger.counts[slot, now, AUTHORS] += scale * (post.author == NO_KEY or authors[box] != key)
        ledger.counts[slot, now, POSTS] += scale
        ledger.counts[slot, now, RETWEETS] += scale * post.is_retweet
        authors[box] = key
        if not post.is_repeat:
            rank(ledger.typical[slot], ledger.fits[slot], _TYPICAL, post.serial, codes.weights[index, slot])
