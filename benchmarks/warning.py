"""Measure early warning on real streams, each with a model that was not trained on it.

python benchmarks/warning.py STREAMS [--models FOLDER]

The output is Markdown: the end of docs/alerts.md, from "The predictor and the best rule".
"""

import sys
import tempfile
from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from statistics import median

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from tdt_tui import Config, Engine, Post, Recording
from tdt_tui.config import override
from tdt_tui.durations import format_duration
from tdt_tui.engine.alerts.features import LECTURE_SIGNALS
from tdt_tui.engine.alerts.learners import LEARNERS, fit_learner
from tdt_tui.engine.alerts.model import SHIPPED_MODEL, Model, encode_model, load_model
from tdt_tui.engine.snapshot import Scales
from tdt_tui.learning.alert_scores import BY_HOT, MAJORS, OwnOutcomes, Tally, f1_interval, tally
from tdt_tui.learning.evaluation import Comparison, best_rule, check_forecasts, compare, forecast_lines, pool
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
AGENCY_STORIES = {
    "River Lugg": datetime(2020, 12, 3, 12, tzinfo=UTC),
    "Storm Christoph": datetime(2021, 1, 18, tzinfo=UTC),
}
POOLED = "`events_en` and `events_fr`"


@cache
def posts_of(name: str) -> list[Post]:
    path = next(path for path in ARGUMENTS.streams.iterdir() if path.name.split(".")[0] == name)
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


@cache
def comparisons() -> dict[str, Comparison]:
    def on(*names: str) -> dict[str, Comparison]:
        return {f"`{name}`": compare(fixed_run(name), model_for(name), BAR) for name in names}

    labelled = on("events_en", "events_fr")
    return labelled | {POOLED: pool(list(labelled.values()))} | on("events_en_in_chatter", "agency", "london")


def show_table(title: str, heads: str, rows: Iterable[Sequence[object]]) -> None:
    print(f"### {title}\n\n| {heads} |\n{'|---' * (heads.count('|') + 1)}|")
    for row in rows:
        print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row), "|")
    print()


def lead_over(first: Tally, second: Tally) -> str:
    return "{:+.2f} ({:+.2f} to {:+.2f})".format(first.f1() - second.f1(), *f1_interval(first, less=second))


def show_predictor() -> None:
    rows = []
    for name, table in comparisons().items():
        ours, rule = table.learners["predictor"], best_rule(table)
        theirs = table.rules[rule]
        counts = ours.totals()[MAJORS], ours.alerts, ours.repeats
        scores = (f"{ours.f1(at):.2f} / {theirs.f1(at):.2f}" for at in ("t_hot", "t_mid"))
        rows.append((name, *counts, rule.describe(Scales(0, 100, 86400)), *scores, lead_over(ours, theirs)))
    heads = "Stream | Majors | Alerts | Repeats | Best rule | F1 at t_hot, predictor / rule | At t_mid | Gain at t_mid"
    show_table("The predictor and the best rule", heads, rows)


def show_learners() -> None:
    rows = []
    for stream in (POOLED, "`agency`", "`london`"):
        table = comparisons()[stream]
        for name, one in (table.learners | {"best rule": table.rules[best_rule(table)]}).items():
            scores = ("{:.2f} / {:.2f} / {:.2f}".format(*one.scores(at)) for at in ("t_hot", "t_mid"))
            interval = "{:.2f} to {:.2f}".format(*f1_interval(one))
            lead = format_duration(median(one.leads)) if one.leads else "-"
            rows.append((stream if name == "predictor" else "", name, *scores, interval, lead))
    heads = "Stream | Learner | Recall / precision / F1 at t_hot | At t_mid | Interval of that F1 | Median lead"
    show_table("All learners", heads, rows)


def show_calibration() -> None:
    forecasts = [check_forecasts(fixed_run(name), model_for(name), BAR) for name in ("agency", "london")]
    print("### Calibration on `agency` and `london`\n")
    print(*(f"- {line}" for line in forecast_lines(forecasts)), sep="\n", end="\n\n")


def show_signals() -> None:
    """Learn from the start of agency under a stated profile, and test on the rest, with and without f3 to f6."""
    posts = posts_of("agency")
    accounts = sorted({post.author for post in posts if post.author.lower().startswith("envagency")})
    config = override(FIXED, {"profile": {"keywords": AGENCY_KEYWORDS, "accounts": accounts}}, "benchmark")
    early = [[post for post in posts if post.created_at < AGENCY_SPLIT]]
    learnt = [lessons_of(record_runs(lambda: early, config))]
    run = record_run([posts[len(early[0]) :]], config)
    features, truth, columns, briers = run.judgements["features"], OwnOutcomes(run), [], []
    for signals in (LECTURE_SIGNALS[:2], LECTURE_SIGNALS):
        model = fit_model(learnt, [name for name in ODDS_FEATURES if name in signals or name not in LECTURE_SIGNALS])
        alerts = {"predictor": list(rehearse_predictor(run, model, BAR))}
        for name in LEARNERS:
            alerts[name] = rehearse_rule(run, fit_learner(name, model.examples, signals)(features) > 0.5)
        columns.append({name: tally(run, truth, rows) for name, rows in alerts.items()})
        forecasts = check_forecasts(run, model, BAR)
        briers.append(f"{np.mean((forecasts.chances - forecasts.became_major) ** 2):.3f}")
    without, whole = columns
    rows = [(name, one.f1(), whole[name].f1(), lead_over(whole[name], one)) for name, one in without.items()]
    heads = f"F1 at t_mid, {len(truth.majors)} majors | Without f3-f6 | With | Gain"
    show_table("What f3-f6 add on `agency`", heads, [*rows, ("The predictor's Brier score", *briers, "")])


def show_defaults() -> None:
    rows = []
    for name in STREAMS:
        run = default_runs(name)[0]
        threshold = f"{run.scales.major_posts} in {format_duration(run.scales.major_span)}"
        tallies = [
            tally(run, OwnOutcomes(run), rehearse_predictor(run, model, BAR))
            for model in (model_for(name), load_model())
        ]
        counts = (f"{one.totals()[BY_HOT]} / {one.alerts}" for one in tallies)
        rows.append((f"`{name}`", threshold, tallies[0].totals()[MAJORS], *counts))
    heads = "Stream | Major, at the end | Major topics | Warned of / `emerging` alerts | The same, shipped model"
    show_table("With no settings", heads, rows)


def show_stories(left_out: Path) -> None:
    rows = []
    for model, path in (("left out", left_out), ("shipped", SHIPPED_MODEL)):
        for settings, config in (("none", Config()), ("100 in 24h", FIXED)):
            engine = Engine(override(config, {"alerts": {"model": str(path)}}, "benchmark"))
            majors = [alert for alert in engine.feed(posts_of("agency")).alerts if alert.kind == "major"]
            cells = []
            for start in AGENCY_STORIES.values():
                major = next(alert for alert in majors if alert.time > start)
                warned = f"{major.time - timedelta(seconds=major.lead):%d %b %H:%M:%S}" if major.lead else "never"
                cells.append(f"{warned} / {major.time:%d %b %H:%M:%S}")
            rows.append((model, settings, *cells))
    heads = " | ".join(["Model", "Settings", *(f"{story}: `emerging` / `major`" for story in AGENCY_STORIES)])
    show_table("The first major topic of `agency`'s two largest stories", heads, rows)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("streams", type=Path, help="the folder of streams")
    parser.add_argument("--models", type=Path, help="keep the model for each stream in this folder")
    ARGUMENTS = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = ARGUMENTS.models or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for stream in STREAMS:
            (folder / f"{stream}.json").write_bytes(encode_model(model_for(stream)))
        show_predictor()
        show_learners()
        show_calibration()
        show_signals()
        show_defaults()
        show_stories(folder / "agency.json")
