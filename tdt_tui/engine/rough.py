"""Logarithms and powers to within 0.1%, several times as fast as the C library's, and the same on every platform."""

import numpy as np

from tdt_tui.engine.compiled import step

_ONE = np.int32(0x3F800000)  # The bits of 1.0.
_FRACTION_BITS = 23


@step
def log2(value: float) -> float:
    """For a value above 0. A float's bits, read as an integer, are its logarithm but for a small curve."""
    linear = np.float32(np.float32(value).view(np.int32) - _ONE) * np.float32(2.0**-_FRACTION_BITS)
    fraction = linear - np.floor(linear)
    curve = np.float32(0.42286) - np.float32(0.15922) * fraction
    return linear + fraction * (np.float32(1) - fraction) * curve  # type: ignore[no-any-return]


@step
def exp2(value: float) -> float:
    """For a value from -126 to 127."""
    power = np.float32(value)
    fraction = power - np.floor(power)
    linear = power - fraction * (np.float32(1) - fraction) * (np.float32(0.30410) + np.float32(0.07830) * fraction)
    bits = np.int32(np.int32(linear * np.float32(2**_FRACTION_BITS)) + _ONE)
    return bits.view(np.float32)  # type: ignore[return-value]
