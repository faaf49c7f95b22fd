"""What recent posts leave for later ones to find: their ids, opening words, links and MinHash bands."""

import numpy as np

from tdt_tui.engine.compiled import Ints, Table, prefetch, step
from tdt_tui.engine.hashing import NO_KEY, SEED, Key, bucket, extend
from tdt_tui.engine.postlog import NO_POST

TRACE = np.dtype([("key", "u8"), ("serial", "i8")])
_WAYS = 4
_BUCKETS = 1 << 18

# Posts whose terms overlap by 0.9 share a band 97% of the time; by 0.5, 12%.
BANDS = 4
_HASHES_PER_BAND = 5
_MULTIPLIERS = np.random.RandomState(0).randint(0, 2**32, BANDS * _HASHES_PER_BAND, np.uint32) | np.uint32(1)


def new_traces() -> Table:
    return np.zeros(_BUCKETS * _WAYS, TRACE)


@step
def expect_trace(traces: Table, key: Key) -> None:
    prefetch(traces, bucket(key, _BUCKETS) * _WAYS)


@step
def recall(traces: Table, key: Key) -> int:
    """The serial number of the latest post that left this key, or NO_POST."""
    first, serial = bucket(key, _BUCKETS) * _WAYS, NO_POST
    for way in range(first, first + _WAYS):
        serial = traces[way].serial if traces[way].key == key else serial
    return serial


@step
def leave(traces: Table, key: Key, serial: int) -> None:
    if key == NO_KEY:
        return
    chosen = first = bucket(key, _BUCKETS) * _WAYS
    for way in range(first, first + _WAYS):
        if traces[way].key == key:
            chosen = way
            break
        chosen = way if traces[way].serial < traces[chosen].serial else chosen
    traces[chosen].key, traces[chosen].serial = key, serial


@step
def band_key(word_keys: Ints, band: int) -> Key:
    """One band of the MinHash signature of a set of words."""
    key = extend(SEED, band)
    for multiplier in _MULTIPLIERS[band * _HASHES_PER_BAND : (band + 1) * _HASHES_PER_BAND]:
        least = np.uint32(0xFFFFFFFF)
        for word in word_keys:
            least = min(least, np.uint32(word * multiplier))
        key = extend(key, least)
    return key
