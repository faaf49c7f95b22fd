"""Imports run one way, and heavy ones wait until they are needed."""

import subprocess
import sys
from pathlib import Path

import pytest

from tdt_tui.cli.main import COMMANDS

ROOT = Path(__file__).parents[2]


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
