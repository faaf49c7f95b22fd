"""Training, evaluation and the relevance filter, on synthetic streams."""

import json
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

from tdt_tui import Config, Engine, Post, Recording, TdtError
from tdt_tui.cli.main import main
from tdt_tui.config import ProfileSettings, override
from tdt_tui.engine.alerts.learners import LEARNERS
from tdt_tui.engine.alerts.model import SHIPPED_MODEL, load_model
from tdt_tui.learning.alert_scores import OwnOutcomes, Tally, f1_interval, tally
from tdt_tui.learning.rehearsal import rehearse_predictor
from tdt_tui.learning.relevance import RelevanceFilter
from tdt_tui.learning.runs import record_run
from tdt_tui.store.database import Database
from tdt_tui.store.marks import WRONG, Mark, Marks

SAMPLE = str(Path(__file__).parents[2] / "sample_streams/two_days.jsonl.gz")
MAJOR = ["--major-posts", "50", "--major-span", "6h"]
CONFIG = override(Config(), {"major": {"posts": 50, "span": "6h"}}, "test")
NOW = datetime(2026, 3, 2, tzinfo=UTC)


@pytest.fixture(scope="module")
def posts():
    return [post for batch in Recording([SAMPLE]) for post in batch.posts]


def test_a_rehearsal_gives_the_engines_own_alerts_and_score(posts):
    engine, run = Engine(CONFIG), record_run([posts[:500], posts[500:]], CONFIG)
    raised = [alert for alert in engine.feed(posts).alerts if alert.kind == "emerging"]
    rehearsed = rehearse_predictor(run, load_model(), CONFIG.alerts.probability)
    assert raised
    assert run.judgements["topic"][list(rehearsed)].tolist() == [alert.topic for alert in raised]
    assert list(rehearsed.values()) == pytest.approx([alert.probability for alert in raised])
    majors, _, hits, _ = tally(run, OwnOutcomes(run), rehearsed).totals()
    assert (hits, majors - hits) == (engine.snapshot().score.hits, engine.snapshot().score.misses)


def test_a_trained_model_runs_and_marks_change_it(posts, tmp_path, capsys):
    plain, marked, store = tmp_path / "plain.json", tmp_path / "marked.json", tmp_path / "store"
    assert main(["train", SAMPLE, "--no-marks", "-o", str(plain), *MAJOR]) == 0
    engine = Engine(override(CONFIG, {"alerts": {"model": str(plain)}}, "test"))
    judgements = engine.feed(posts).judgements
    hits = [alert for alert in engine.snapshot().alerts if (alert.kind, alert.outcome) == ("emerging", "hit")]
    assert hits
    with closing(Database(store)) as database:
        for alert in hits:
            Marks(database, "sample").put(Mark("verdict", str(alert.number), WRONG, alert.time, alert.post_ids))
    assert main(["train", SAMPLE, "--store", str(store), "-o", str(marked), *MAJOR]) == 0
    assert f"{len(hits)} marked alerts" in capsys.readouterr().out
    features = judgements["features"][~judgements["is_major"]]
    assert load_model(marked).odds.of(features).mean() < load_model(plain).odds.of(features).mean()


def test_training_with_no_major_topic_says_so_and_keeps_the_old_model(tmp_path, capsys):
    model = tmp_path / "model.json"
    model.write_text("old")
    assert main(["train", SAMPLE, "--no-marks", "-o", str(model), "--major-posts", "90000"]) == 1
    assert "no topic became major" in capsys.readouterr().err
    assert model.read_text() == "old"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: b"", "damaged"),
        (lambda text: b"\x80\x04\x95\xff", "damaged"),
        (lambda text: text.replace(b'"f1"', b'"f9"'), "unknown feature 'f9'"),
        (lambda text: b'{"format": 99, "trees": []}', "newer tdt"),
    ],
)
def test_a_bad_model_file_gets_one_line(tmp_path, capsys, damage, message):
    model, config = tmp_path / "model.json", tmp_path / "config.toml"
    model.write_bytes(damage(SHIPPED_MODEL.read_bytes()))
    config.write_text(f"[alerts]\nmodel = '{model}'")
    assert main(["analyze", SAMPLE, "--config", str(config)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert str(model) in line


def test_evaluate_scores_every_learner_against_labels_or_says_that_it_has_none(posts, tmp_path, capsys):
    assert main(["evaluate", SAMPLE, *MAJOR]) == 0
    labelled = capsys.readouterr().out
    assert all(name in labelled for name in ("topic_at_arrival", "predictor", *LEARNERS, "best rule", "Brier"))
    bare = tmp_path / "bare.jsonl"
    bare.write_text("\n".join(json.dumps({"created_at": str(post.created_at), "text": post.text}) for post in posts))
    assert main(["evaluate", str(bare), *MAJOR]) == 0
    unlabelled = capsys.readouterr().out
    assert "With no labels" in unlabelled
    assert "topic_at_arrival" not in unlabelled


def test_scores_on_paper():
    # Four major stories: hit early, hit late, hit early and repeated, missed. Two alerts on a minor one.
    one = Tally({"a": [1, 1, 1, 0], "b": [1, 0, 1, 0], "c": [1, 1, 1, 1], "d": [1, 0, 0, 0], "e": [0, 0, 0, 2]})
    assert one.scores("t_hot") == pytest.approx((3 / 4, 3 / 6, 0.6))
    assert one.scores("t_mid") == pytest.approx((2 / 4, 2 / 5, 4 / 9))
    low, high = f1_interval(one)
    assert low < 4 / 9 < high
    assert f1_interval(one, less=one) == (0, 0)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_few_labels_and_many_unlabelled_topics_teach_each_learner(name):
    random, truth = np.random.RandomState(0), np.arange(300) % 2
    table = random.normal(0.3 + 0.4 * truth[:, None], 0.12, (300, 6))
    scorer = LEARNERS[name](table[:200], np.where(np.arange(200) < 8, truth[:200], -1))
    assert np.mean((scorer(table[200:]) > 0.5) == truth[200:]) > 0.9


def test_the_filter_keeps_keywords_accounts_and_the_right_sense_of_an_ambiguous_name():
    profile = ProfileSettings(
        keywords=("lark transit", "lark"),
        accounts=("@LarkHelp",),
        ambiguous=("Lark",),
        relevant=("lark bus late again", "my lark tram was cancelled", "lark fares are going up"),
        irrelevant=("a lark singing over the meadow", "saw a lark and other birds nesting", "did it for a lark"),
    )
    wanted = [
        Post(NOW, "Thanks, Lark Transit!"),
        Post(NOW, "#LarkTransit"),
        Post(NOW, "@larkhelp where is it"),
        Post(NOW, "Sorry about this morning", author="LarkHelp"),
        Post(NOW, "Another Lark tram cancelled"),
    ]
    unwanted = [Post(NOW, "The birds are singing, a lark among them"), Post(NOW, "Clark took the bus")]
    assert RelevanceFilter(profile).keep([*unwanted, *wanted]) == wanted


def test_the_filter_comes_to_keep_key_users_at_any_batch_size():
    profile = ProfileSettings(keywords=("lark",))
    aside = Post(NOW, "Depot fire, more soon", author="Herald")
    posts = [aside, *(Post(NOW, f"RT @Herald: lark story {n}", author=f"user{n}") for n in range(120)), aside]
    one_by_one = RelevanceFilter(profile)
    assert RelevanceFilter(profile).keep(posts) == [kept for post in posts for kept in one_by_one.keep([post])]
    assert RelevanceFilter(profile).keep(posts) == posts[1:]


def test_commands_apply_the_filter_and_say_what_it_kept(tmp_path, capsys):
    config = tmp_path / "config.toml"
    config.write_text('[profile]\nfilter = true\nkeywords = ["tram"]')
    assert main(["analyze", SAMPLE, "--config", str(config)]) == 0
    assert "the profile's filter kept" in capsys.readouterr().err
    config.write_text('[profile]\nfilter = true\nkeywords = ["xylophonist"]')
    assert main(["analyze", SAMPLE, "--config", str(config)]) == 1
    assert "concerns the profile" in capsys.readouterr().err


@pytest.mark.parametrize("profile", [ProfileSettings(), ProfileSettings(ambiguous=("lark",), relevant=("bus",))])
def test_a_filter_with_too_little_to_go_on_is_refused(profile):
    with pytest.raises(TdtError, match="needs"):
        RelevanceFilter(profile)
