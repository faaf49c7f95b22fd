"""Measure early warning on real streams, each with a model that was not trained on it.

python benchmarks/warning.py FOLDER
"""

import sys
import tempfile
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tdt_tui import Config, Engine, Post, Recording
from tdt_tui.config import override
from tdt_tui.engine.alerts.features import LECTURE_SIGNALS
from tdt_tui.engine.alerts.model import Model, encode_model, load_model
from tdt_tui.learning.alert_scores import BY_HOT, MAJORS, OwnOutcomes, f1_interval, tally
from tdt_tui.learning.evaluation import best_rule, check_forecasts, compare, forecast_lines, pool, table_lines
from tdt_tui.learning.learners import LEARNERS, fit_learner
from tdt_tui.learning.rehearsal import rehearse_predictor, rehearse_rule
from tdt_tui.learning.runs import Run, record_run
from tdt_tui.learning.training import ODDS_FEATURES, Lessons, fit_model, lessons_of, record_runs

TRAINING = ("events_en", "events_fr", "agency", "london", "football")
STREAMS = (*TRAINING, "events_en_in_chatter", "sample_1pct")
MADE_FROM = {"events_en_in_chatter": ("events_en", "london")}
FIXED = override(Config(), {"major": {"posts": 100, "span": "24h"}}, "benchmark")
BAR = Config().alerts.probability
AGENCY_KEYWORDS = ["environment agency", "flood", "river", "pollution", "waste"]
AGENCY_SPLIT = datetime(2020, 12, 1, tzinfo=UTC)


@cache
def posts_of(name: str) -> list[Post]:
    path = next(path for path in Path(sys.argv[1]).iterdir() if path.name.split(".")[0] == name)
    return [post for batch in Recording([path]) for post in batch.posts]


@cache
def default_runs(name: str) -> list[Run]:
    posts = [posts_of(name)]
    return record_runs(lambda: posts, Config()) if name in TRAINING else [record_run(posts, Config())]


@cache
def fixed_run(name: str) -> Run:
    return record_run([posts_of(name)], FIXED)


@cache
def lessons(name: str) -> Lessons:
    return lessons_of(default_runs(name))


@cache
def model_for(name: str) -> Model:
    return fit_model([lessons(other) for other in TRAINING if other not in MADE_FROM.get(name, [name])])


def show_tables() -> None:
    names = ("events_en", "events_fr", "events_en_in_chatter", "agency", "london")
    tables = {name: compare(fixed_run(name), model_for(name), BAR) for name in names}
    tables["events_en and events_fr, pooled"] = pool([tables["events_en"], tables["events_fr"]])
    for name, table in tables.items():
        predictor, rule = table.learners["predictor"], best_rule(table)
        truth = "labelled events" if table.has_labels else "own outcomes"
        print(f"\n{name}: {predictor.totals()[MAJORS]} major, by {truth}")
        print(*table_lines(table, rule.describe(fixed_run("agency").scales)), sep="\n")
        print(f"That is {predictor.f1() / table.rules[rule].f1():.2f} times the best rule's.")
    print("\nForecasts on agency and london, pooled")
    forecasts = [check_forecasts(fixed_run(name), model_for(name), BAR) for name in ("agency", "london")]
    print(*forecast_lines(forecasts), sep="\n")


def show_defaults() -> None:
    print(f"\nWith no settings{'':<14}{'left out':>16}{'shipped model':>16}")
    print(f"{'':<22}{'majors':>8}{'warned  alerts':>16}{'warned  alerts':>16}")
    for name in STREAMS:
        run = default_runs(name)[0]
        line = f"{name:<22}{run.judgements['is_major'].sum():>8}"
        for model in (model_for(name), load_model()):
            alerts = rehearse_predictor(run, model, BAR)
            line += f"{tally(run, OwnOutcomes(run), alerts).totals()[BY_HOT]:>8}{len(alerts):>8}"
        print(line)


def show_signals() -> None:
    """Learn from the start of agency under a stated profile, and test on the rest, with and without f3 to f6."""
    posts = posts_of("agency")
    accounts = sorted({post.author for post in posts if post.author.lower().startswith("envagency")})
    config = override(FIXED, {"profile": {"keywords": AGENCY_KEYWORDS, "accounts": accounts}}, "benchmark")
    early = [[post for post in posts if post.created_at < AGENCY_SPLIT]]
    learnt = [lessons_of(record_runs(lambda: early, config))]
    run = record_run([posts[len(early[0]) :]], config)
    features, truth, columns = run.judgements["features"], OwnOutcomes(run), []
    for signals in (LECTURE_SIGNALS[:2], LECTURE_SIGNALS):
        model = fit_model(learnt, [name for name in ODDS_FEATURES if name in signals or name not in LECTURE_SIGNALS])
        alerts = {"predictor": list(rehearse_predictor(run, model, BAR))}
        for name in LEARNERS:
            alerts[name] = rehearse_rule(run, fit_learner(name, model.examples, signals)(features) > 0.5)
        columns.append({name: tally(run, truth, rows) for name, rows in alerts.items()})
    print(f"\nWhat f3-f6 add on agency from {AGENCY_SPLIT:%d %B}: {len(truth.majors)} major, {len(accounts)} accounts")
    print(f"{'F1 at t_mid':<22}{'f1, f2':>8}{'f1-f6':>8}  paired 95% interval")
    for name, without in columns[0].items():
        low, high = f1_interval(columns[1][name], less=without)
        print(f"{name:<22}{without.f1():>8.2f}{columns[1][name].f1():>8.2f}  {low:+.2f} to {high:+.2f}")


def show_stories() -> None:
    print("\nThe first alerts on agency's two largest stories")
    with tempfile.TemporaryDirectory() as folder:
        left_out = Path(folder) / "model.json"
        left_out.write_bytes(encode_model(model_for("agency")))
        for which, path in (("left out", str(left_out)), ("shipped", "")):
            alerts = Engine(override(FIXED, {"alerts": {"model": path}}, "benchmark")).feed(posts_of("agency")).alerts
            for story, start in (("River Lugg", "2020-12-03 12"), ("Storm Christoph", "2021-01-18")):
                major = next(alert for alert in alerts if alert.kind == "major" and str(alert.time) > start)
                warned = f"{major.time - timedelta(seconds=major.lead):%d %b %H:%M:%S}" if major.lead else "never"
                print(f"{which:<10}{story:<17}emerging {warned}, major {major.time:%d %b %H:%M}:", *major.words[:3])


if __name__ == "__main__":
    show_tables()
    show_defaults()
    show_signals()
    show_stories()
