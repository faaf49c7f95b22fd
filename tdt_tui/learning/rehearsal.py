"""The alerts that a learner or a rule would have raised in a run, one for each story, as the engine would."""

from functools import partial
from typing import NamedTuple

import numpy as np

from tdt_tui.durations import format_duration
from tdt_tui.engine.alerts.features import COUNTS, FEATURES
from tdt_tui.engine.alerts.ledger import Ledger
from tdt_tui.engine.alerts.model import Model
from tdt_tui.engine.alerts.predictor import bar, logistic
from tdt_tui.engine.compiled import Table
from tdt_tui.engine.signals import SPAN_PARTS
from tdt_tui.engine.snapshot import Scales
from tdt_tui.learning.runs import Run

_LARGEST_SHIFT = 3  # No recalibration moves the log odds further.


class Rule(NamedTuple):
    """Alert when a topic has had this share of the major threshold within the major span divided by `parts`."""

    share: float
    parts: int

    def passes(self, run: Run) -> Table:
        count = run.judgements["features"][:, FEATURES.index(COUNTS[SPAN_PARTS.index(self.parts)])]
        return count >= np.log2(self.share) - 1e-4

    def describe(self, scales: Scales) -> str:
        posts = np.ceil(self.share * scales.major_posts - 1e-9)
        return f"{posts:.0f} in {format_duration(scales.major_span / self.parts)}"


RULES = tuple(
    Rule(share / 100, parts) for parts in SPAN_PARTS[:-1] for share in (10, 12, 14, 16, 20, 25, 32, 40, 50, 65)
)


def rehearse_rule(run: Run, passes: Table) -> list[int]:
    """The judgements that raise an alert, of those that pass."""
    ledger = Ledger()
    return [row for row in np.flatnonzero(passes & ~run.judgements["is_major"]).tolist() if _admit(run, ledger, row)]


def rehearse_predictor(run: Run, model: Model, alert_probability: float) -> dict[int, float]:
    """The judgements that raise an alert, with the chance given, which the outcomes so far have recalibrated."""
    rows, ledger, alerts = run.judgements, Ledger(), {}
    log_odds = model.odds.of(rows["features"])
    bars = bar(alert_probability, rows["is_ritual"], model.slack(rows["features"]))
    for row in np.flatnonzero(rows["is_major"] | (logistic(log_odds + _LARGEST_SHIFT) >= bars)).tolist():
        if rows["is_major"][row]:
            _catch_up(run, ledger, row)
            ledger.became_major(row, int(rows["topic"][row]), float(rows["time"][row]))
        elif (chance := float(logistic(log_odds[row] + ledger.shift))) >= bars[row] and _admit(run, ledger, row):
            ledger.calls[-1].log_odds, alerts[row] = float(log_odds[row]), chance
    return alerts


def _admit(run: Run, ledger: Ledger, row: int) -> bool:
    judgement = run.judgements[row]
    topic, now = judgement["topic"], judgement["time"]
    if any(call.topic == topic and call.deadline >= now for call in ledger.calls):
        return False
    _catch_up(run, ledger, row)
    return ledger.admit(row, judgement)


def _catch_up(run: Run, ledger: Ledger, row: int) -> None:
    ledger.follow(partial(run.survivor, merges=int(run.judgements["merges"][row])))
    ledger.settle(float(run.judgements["time"][row]))
