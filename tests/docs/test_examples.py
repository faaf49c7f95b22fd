"""The examples in the manual work as written."""

import re
import shlex
from pathlib import Path
from textwrap import indent

import pytest

from tdt_tui import load_config
from tdt_tui.cli.main import main, parse

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
COMMAND = r"^ {4}(?:[A-Z_]+=\S+ |zcat \S+ \| )?tdt ((?:.*\\\n)*.*)"


def with_shell_indented(page):
    return re.sub(r"```sh\n(.*?)```", lambda block: indent(block[1], "    "), page.read_text("utf-8"), flags=re.DOTALL)


def found(pattern):
    return [
        pytest.param(example, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, example in enumerate(re.findall(pattern, with_shell_indented(page), re.MULTILINE))
    ]


def blocks(language):
    return found(rf"^```{language}\n((?:.*\n)*?)```")


@pytest.fixture(autouse=True)
def beside_the_samples(tmp_path, monkeypatch):
    (tmp_path / "sample_streams").symlink_to(ROOT / "sample_streams")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))


@pytest.mark.parametrize("code", blocks("python"))
def test_python_runs(code, capsys):
    exec(code, {})
    assert capsys.readouterr().out or "assert" in code


@pytest.mark.parametrize("text", blocks("toml"))
def test_settings_load(text, tmp_path):
    (tmp_path / "example.toml").write_text(text, "utf-8")
    assert load_config("example.toml")


@pytest.mark.parametrize("line", found(COMMAND))
def test_commands_parse_and_those_on_the_samples_run(line):
    words = shlex.split(line.replace("\\\n", "").partition(" > ")[0], comments=True)
    assert parse(words).run
    if "sample_streams/" in line and words[0] != "replay":
        assert main(words) == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
