import csv
import io
import json

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace
from scipy import sparse

from tdt_tui.cli.main import main
from tdt_tui.errors import InputError
from tdt_tui.learning.classic_themes import fit_themes
from tdt_tui.learning.theme_scores import diversity, npmi
from tdt_tui.outputs.theme_records import csv_rows


@pytest.fixture
def tdt(tmp_path, capsys, streams):
    def run(*options, posts=None):
        path = tmp_path / "posts.jsonl"
        posts = posts or streams.posts([streams.usual] * 2 + [["volcano"]] * 2)
        path.write_bytes(msgspec.json.Encoder().encode_lines(posts))
        return main(["themes", str(path), "--window", "1h", *options]), *capsys.readouterr()

    return run


def test_npmi_and_diversity():
    posts = sparse.csr_matrix([[1, 1, 0, 1], [1, 1, 0, 0], [0, 0, 1, 1], [0, 0, 1, 0]])
    together, never, independent = np.array([[0, 1], [0, 2], [0, 3]])
    assert npmi(posts, [together, never, independent]) == pytest.approx([1, -1, 0])
    assert diversity([together, never]) == 0.75


def test_nmf_finds_the_subjects_with_their_posts(streams):
    fit = fit_themes(streams.posts([streams.usual] * 2), "nmf", 4)
    assert sorted(streams.subject(theme.words) for theme in fit.themes) == sorted(streams.usual)
    assert fit.npmi > 0.3 and fit.diversity == 1
    for theme in fit.themes:
        assert set(theme.typical_posts[0].text.split()) & set(dict(theme.words))


def test_svd_has_two_poles_and_falling_values(streams):
    themes = fit_themes(streams.posts([["chess"]]), "svd", 3).themes
    assert themes[0].singular_value > themes[1].singular_value > themes[2].singular_value
    assert not themes[0].opposite and themes[1].opposite[0][1] < 0 < themes[1].words[0][1]


@pytest.mark.parametrize("model", ["svd", "nmf", "lda"])
def test_few_or_identical_posts_give_a_result_or_a_message(streams, model):
    posts = streams.posts([["chess"]], pace=12)
    for few in (posts, posts[:1] * 30):
        fit = fit_themes(few, model, 64)
        assert fit.themes and np.isfinite([fit.npmi, *(weight for t in fit.themes for _, weight in t.words)]).all()
    for too_few in ([], posts[:1]):
        with pytest.raises(InputError, match="too few posts"):
            fit_themes(too_few, model)


def test_json_has_a_line_for_each_update(tdt, streams):
    code, out, _ = tdt("--json")
    lines = list(map(json.loads, out.splitlines()))
    assert code == 0 and [line["time"] for line in lines] == [f"2026-01-01T0{hour}:00:00Z" for hour in (1, 2, 3)]
    (new,) = (theme for theme in lines[2]["themes"] if theme["state"] == "new")
    assert streams.subject(new["words"]) == "volcano" and len(new["words"]) == 10


def test_a_short_recording_still_has_themes(tdt, streams):
    _, out, _ = tdt("--json", posts=streams.posts([["chess"]], pace=40))
    assert [streams.subject(theme["words"]) for theme in json.loads(out)["themes"]] == ["chess"]


def test_a_time_range_as_csv(tdt, streams):
    _, out, _ = tdt("--model", "lda", "--themes", "1", "--since", "2026-01-01T02:00", "--csv")
    rows = list(csv.DictReader(io.StringIO(out.lstrip("\ufeff"))))
    assert streams.subject([row["word"] for row in rows]) == "volcano"
    assert [int(row["rank"]) for row in rows] == list(range(1, 11))


def test_csv_words_cannot_run_as_formulas():
    assert b",'@sum," in csv_rows({"model": "nmf", "time": "", "themes": [{"words": ["@sum"], "weights": [1]}]})


def test_compare_shows_all_four(tdt):
    _, table, _ = tdt("--compare", "--themes", "5")
    assert table.splitlines()[1].split() == ["Coherent", "NMF", "SVD", "NMF", "LDA"] and table.count("lava") >= 3
    _, lines, _ = tdt("--compare", "--themes", "5", "--json")
    assert [json.loads(line)["model"] for line in lines.splitlines()] == ["coherent", "svd", "nmf", "lda"]


@pytest.mark.parametrize(("model", "expected"), [("coherent", "new on 2026-01-01 01:00"), ("svd", "Singular values")])
def test_post_text_is_shown_as_text(tdt, streams, model, expected):
    posts = [replace(post, text=f"[bold]\x1b[2J{post.text}") for post in streams.posts([["chess"]] * 2)]
    _, out, _ = tdt("--model", model, "--themes", "2", posts=posts)
    assert expected in out and "[bold]" in out and "\x1b" not in out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--themes", "0"], "from 1 to 64"),
        (["--since", "soon"], "--since must be"),
        (["--since", "2026-02-01"], "no posts in that time range"),
        (["--since", "2026-01-01", "--until", "2026-01-01"], "later than"),
        (["--until", "2026-01-01T00:00:01"], "too few posts"),
    ],
)
def test_mistakes_get_one_line(tdt, options, message):
    code, out, error = tdt(*options)
    assert (code, out, error.count("\n")) == (1, "", 1) and message in error
