import os

# Tests make hundreds of engines and touch little of each, so clearing huge pages for them is waste.
os.environ["NUMPY_MADVISE_HUGEPAGE"] = "0"


def pytest_sessionstart(session):
    """Compile once, before the workers start, or each would."""
    if not hasattr(session.config, "workerinput"):
        from tdt_tui.engine.warming import load_kernels

        load_kernels()
