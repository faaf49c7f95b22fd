"""Imports run one way, and heavy ones wait until they are needed."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tdt_tui.cli.main import COMMANDS

ROOT = Path(__file__).parents[2]
LAYERS = ["engine", "store", "sources", "learning", "outputs", "driver", "monitor", "ui", "cli"]


def test_a_folder_imports_only_those_below_it():
    package = ROOT / "tdt_tui"
    assert {path.parent.name for path in package.glob("*/__init__.py")} == set(LAYERS)
    for path in set(package.rglob("*.py")) - set(package.glob("__*.py")):
        home = path.relative_to(package).parts[0]
        above = LAYERS[LAYERS.index(home) + 1 :] if home in LAYERS else LAYERS
        assert not set(re.findall(r"(?:from|import) tdt_tui\.(\w+)", path.read_text("utf-8"))) & set(above), path


def imported_by(*arguments):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "tdt_tui", *arguments], cwd=ROOT, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr[-2000:]
    return {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)])
def test_help_imports_nothing_heavy(command):
    assert not imported_by(*command, "--help") & {"numpy", "numba", "textual", "rich", "sklearn", "pyarrow", "tweepy"}


def test_analyze_imports_only_what_it_uses():
    imported_by("analyze", "sample_streams/morning.jsonl")  # A first run builds tables, with more libraries.
    modules = imported_by("analyze", "sample_streams/morning.jsonl")
    assert not modules & {"textual", "rich", "sklearn", "scipy.sparse", "pyarrow", "wordfreq", "tweepy"}
