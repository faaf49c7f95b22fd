"""Compare the predictor with the lecture's learners and with threshold rules, on one run."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from tdt_tui.durations import format_duration
from tdt_tui.engine.alerts.learners import LEARNERS, fit_learner
from tdt_tui.engine.alerts.model import Model
from tdt_tui.engine.alerts.predictor import HORIZON_SPANS, logistic
from tdt_tui.engine.compiled import Floats, Table
from tdt_tui.learning.alert_scores import LabelledEvents, OwnOutcomes, Tally, f1_interval, pooled, tally
from tdt_tui.learning.rehearsal import RULES, Rule, rehearse_predictor, rehearse_rule
from tdt_tui.learning.runs import NO_ROW, Run

_CHANCES = (0.4, 0.6, 0.8)
_NEAR = 0.1  # An alert counts as given one of those chances if its own is within this.


class Comparison(NamedTuple):
    has_labels: bool
    learners: dict[str, Tally]  # The predictor first.
    rules: dict[Rule, Tally]


class Forecasts(NamedTuple):
    """The predictor's claims, beside the topics' own outcomes."""

    chances: Floats  # This and the next have an item for each judgement.
    became_major: Table
    alerts: dict[float, list[tuple[float, bool]]]  # Chances near each of a few values, and whether they came true.
    in_range: list[bool]  # For each hit, whether its time to major lay in the range given.


def compare(run: Run, model: Model, alert_probability: float) -> Comparison:
    has_labels = any(label is not None for label in run.labels)
    truth = LabelledEvents(run) if has_labels else OwnOutcomes(run)
    features = run.judgements["features"]
    alerts = {"predictor": list(rehearse_predictor(run, model, alert_probability))}
    for name in LEARNERS if model.examples.major and model.examples.minor else ():
        alerts[name] = rehearse_rule(run, fit_learner(name, model.examples)(features) > 0.5)
    rules = {rule: tally(run, truth, rehearse_rule(run, rule.passes(run))) for rule in RULES}
    return Comparison(has_labels, {name: tally(run, truth, rows) for name, rows in alerts.items()}, rules)


def pool(comparisons: Sequence[Comparison]) -> Comparison:
    first = comparisons[0]
    return Comparison(
        first.has_labels,
        {name: pooled([one.learners[name] for one in comparisons]) for name in first.learners},
        {rule: pooled([one.rules[rule] for one in comparisons]) for rule in first.rules},
    )


def best_rule(comparison: Comparison) -> Rule:
    """Chosen with hindsight, by F1 at t_mid on the very stream that it is scored on."""
    return max(comparison.rules, key=lambda rule: comparison.rules[rule].f1())


def check_forecasts(run: Run, model: Model, alert_probability: float) -> Forecasts:
    rows, log_odds = run.judgements, model.odds.of(run.judgements["features"])
    alerts = {}
    for chance in _CHANCES:
        given = rehearse_predictor(run, model, chance - _NEAR / 2)
        hits = _hits(run, given)
        alerts[chance] = [
            (own, row in hits) for row, own in given.items() if own < chance + _NEAR and run.is_decided[row]
        ]
    in_range = []
    for row in _hits(run, rehearse_predictor(run, model, alert_probability)):
        soonest, _, latest = np.exp2(model.wait.of(rows["features"][row]) + model.wait_errors)
        spans = (rows["time"][run.major_rows[row]] - rows["time"][row]) / rows["major_span"][row]
        in_range.append(bool(min(soonest, HORIZON_SPANS) <= spans <= latest))
    return Forecasts(logistic(log_odds[run.is_decided]), run.major_rows[run.is_decided] != NO_ROW, alerts, in_range)


def _hits(run: Run, alerts: Mapping[int, float]) -> set[int]:
    return set({run.major_rows[row]: row for row in reversed(list(alerts)) if run.major_rows[row] != NO_ROW}.values())


def table_lines(comparison: Comparison, rule_name: str) -> Iterator[str]:
    rule = comparison.rules[best_rule(comparison)]
    yield f"{'':<24}{'':>15}  {'at t_hot':^18}  {'at t_mid':^18}  {'95% interval':>12}  {'median':>8}"
    scores = f"{'recall':>6}{'prec.':>6}{'F1':>6}"
    yield f"{'':<24}{'alerts':>7}{'repeats':>8}  {scores}  {scores}  {'of that F1':>12}  {'lead':>8}"
    for name, one in {**comparison.learners, f"best rule: {rule_name}": rule}.items():
        hot, mid = ("".join(f"{score:>6.2f}" for score in one.scores(at)) for at in ("t_hot", "t_mid"))
        interval = "{:.2f} to {:.2f}".format(*f1_interval(one))
        lead = format_duration(median(one.leads)) if one.leads else "-"
        yield f"{name:<24}{one.alerts:>7,}{one.repeats:>8,}  {hot}  {mid}  {interval:>12}  {lead:>8}"
    predictor = comparison.learners["predictor"]
    low, high = f1_interval(predictor, less=rule)
    yield (
        f"Predictor less best rule, F1 at t_mid: {predictor.f1() - rule.f1():+.2f} "
        f"(paired 95% interval {low:+.2f} to {high:+.2f})."
    )


def forecast_lines(streams: Sequence[Forecasts]) -> Iterator[str]:
    chances, outcomes = (np.concatenate([stream[column] for stream in streams]) for column in (0, 1))
    if not len(chances):
        yield "No topic was judged early enough for its outcome to be known."
        return
    base_rates = np.concatenate([np.full(len(s.chances), s.became_major.mean()) for s in streams if len(s.chances)])
    yield (
        f"Brier score over {len(chances):,} judgements: {np.mean((chances - outcomes) ** 2):.3f}, "
        f"against {np.mean((base_rates - outcomes) ** 2):.3f} for the base rate. Lower is better."
    )
    for chance in _CHANCES:
        if alerts := [alert for stream in streams for alert in stream.alerts[chance]]:
            given, came_true = np.mean(alerts, axis=0)
            yield f"Alerts given about {chance:.0%} (mean {given:.0%}): {came_true:.0%} of {len(alerts):,} came true."
    if in_range := [within for stream in streams for within in stream.in_range]:
        yield f"The time to major lay in its range for {np.mean(in_range):.0%} of {len(in_range):,} hits (aim: 80%)."
