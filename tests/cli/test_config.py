import tomllib
from pathlib import Path

import msgspec
import pytest

from tdt_tui import Config, TdtError, load_config
from tdt_tui.cli.main import main

SHIPPED = Path(__file__).parents[2] / "config.toml"


def test_the_shipped_file_shows_every_setting_at_its_default_with_a_comment():
    text = SHIPPED.read_text()
    assert load_config(SHIPPED) == Config()
    shown = {section: set(table) for section, table in tomllib.loads(text).items()}
    assert shown == {section: set(table) for section, table in msgspec.to_builtins(Config()).items()}
    assert all("  # " in line for line in text.splitlines() if " = " in line and not line.startswith("#"))


@pytest.mark.parametrize(
    ("content", "parts"),
    [
        ("[major]\npost = 3", ["'major.post'", "allowed: major.posts, major.span"]),
        ("[mayor]\nposts = 3", ["'mayor'", "allowed:"]),
        ("[major]\nposts = 1", ["major.posts must be", "from 5", "not 1"]),
        ('[stream]\nwindow = "soon"', ["stream.window must be", '"5m"']),
        ("[topics]\nthreshold = nan", ["topics.threshold must be", "between 0 and 1"]),
        ("major = 3", ["must be a table"]),
        ("[major", ["not valid TOML"]),
    ],
)
def test_a_mistake_names_the_file_the_key_and_what_is_allowed(tmp_path, content, parts):
    (tmp_path / "mine.toml").write_text(content)
    with pytest.raises(TdtError) as caught:
        load_config(tmp_path / "mine.toml")
    assert all(part in str(caught.value) for part in ["mine.toml", *parts])


def test_options_override_the_file_in_the_working_folder(tmp_path, monkeypatch, capsys):
    (tmp_path / "config.toml").write_text('[major]\nposts = 40\nspan = "3h"')
    monkeypatch.chdir(tmp_path)
    assert main(["analyze", str(SHIPPED.with_name("sample_streams") / "morning.jsonl"), "--major-span", "2h"]) == 0
    assert "40 posts in 2h" in capsys.readouterr().out
