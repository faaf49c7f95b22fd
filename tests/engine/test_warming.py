import subprocess
import sys
from pathlib import Path

import numba

from tdt_tui.engine.warming import when_compiling

# In a process of its own, since other tests load kernels too.
STREAM_AFTER_LOADING = """
import gc
from numba.core.dispatcher import Dispatcher
from tdt_tui import Config, Engine
from tdt_tui.cli.demo import with_profile
from tdt_tui.engine.warming import load_kernels
from tdt_tui.sources.simulator import simulate

def loaded():
    kernels = (found for found in gc.get_objects() if type(found).__base__ is Dispatcher)
    return {kernel.__name__: len(kernel.signatures) for kernel in kernels if kernel.targetoptions.get("nogil")}

load_kernels()
before, engine = loaded(), Engine(with_profile(Config()))
builders_of_the_lexicon = {"_word_keys", "_insert"}
assert {name for name, versions in before.items() if not versions} <= builders_of_the_lexicon, before
assert engine.feed(list(simulate(hours=30))).alerts
for topic in engine.snapshot().topics:
    engine.inspect(topic.id)
assert loaded() == before, (loaded(), before)
"""


def test_a_stream_needs_no_kernel_that_was_not_loaded_at_the_start():
    subprocess.run([sys.executable, "-c", STREAM_AFTER_LOADING], cwd=Path(__file__).parents[2], check=True)


def test_compiling_is_told_only_when_it_happens():
    told, double = [], numba.njit(lambda number: 2 * number)
    for call in "first", "second":
        with when_compiling(lambda call=call: told.append(call)):
            double(1)
    assert set(told) == {"first"}
