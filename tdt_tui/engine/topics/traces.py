"""What recent posts leave for later ones to find: their ids, opening words, links and MinHash bands."""

import numpy as np

from tdt_tui.engine.compiled import Ints, Table, prefetch, step
from tdt_tui.engine.hashing import NO_KEY, SEED, Key, bucket, extend
from tdt_tui.engine.memory import aligned_zeros
from tdt_tui.engine.postlog import NO_POST

TRACE = np.dtype([("key", "u8"), ("serial", "i8")])
_WAYS = 4
_BUCKETS = 1 << 17

# Posts whose terms overlap by 0.9 share a band 97% of the time; by 0.5, 12%.
BANDS = 4
HASHES = 5 * BANDS
_MULTIPLIERS = np.random.RandomState(0).randint(0, 2**32, HASHES, dtype=np.uint32) | np.uint32(1)


def new_traces() -> Table:
    return aligned_zeros(TRACE, _BUCKETS * _WAYS)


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
def sign(terms: Ints, least: Ints, bands: Ints) -> None:
    """Write the bands of the MinHash signature of a set of terms. `least` is room for HASHES numbers."""
    for hash_ in range(HASHES):
        least[hash_] = 0xFFFFFFFF
    for term in terms:
        for hash_ in range(HASHES):
            least[hash_] = min(least[hash_], np.uint32(np.uint32(term + 1) * _MULTIPLIERS[hash_]))
    for band in range(BANDS):
        key = extend(SEED, band)
        for hash_ in range(band, HASHES, BANDS):
            key = extend(key, least[hash_])
        bands[band] = key
