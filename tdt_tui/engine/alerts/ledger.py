"""The alerts given so far and how they turned out: one alert for a story, the running score, and recalibration."""

from collections.abc import Callable
from statistics import median

import msgspec
import numpy as np

from tdt_tui.engine.alerts.judge import HORIZON_SPANS
from tdt_tui.engine.alerts.predictor import logistic
from tdt_tui.engine.compiled import Row
from tdt_tui.engine.snapshot import Outcome, Score

SAME_STORY = 0.3
_REMEMBERED = 1000  # Outcomes and lead times.
_CALIBRATING_CALLS = 200
_SHIFT_PRIOR = 0.4  # The standard deviation of the shift, before any outcome is known.
_NEWTON_STEPS = 6


class Call(msgspec.Struct):
    """An `emerging` alert whose horizon has not been seen to pass."""

    number: int
    topic: int
    time: float
    deadline: float
    log_odds: float


class Ledger(msgspec.Struct):
    calls: list[Call] = []
    outcomes: dict[int, tuple[Outcome, float | None]] = {}  # By alert number, with the lead time.
    hits: int = 0
    false_alarms: int = 0
    misses: int = 0
    leads: list[float] = []
    tested: list[tuple[float, bool]] = []  # The log odds of past calls, and whether each came true.
    shift: float = 0.0

    def follow(self, survivor: Callable[[int], int]) -> None:
        for call in self.calls:
            call.topic = survivor(call.topic)

    def settle(self, now: float) -> None:
        """Close the calls whose time is up. Hits wait as long, or early outcomes would all be good ones."""
        due = [call for call in self.calls if call.deadline < now]
        if not due:
            return
        self.calls = [call for call in self.calls if call.deadline >= now]
        for call in due:
            if call.number not in self.outcomes:
                self._fail(call)
            self.tested.append((call.log_odds, self.outcomes[call.number][0] == "hit"))
        del self.tested[:-_CALIBRATING_CALLS]
        self.shift = _best_shift(*np.array(self.tested).T)
        if len(self.outcomes) > 2 * _REMEMBERED:
            oldest = min([max(self.outcomes) - _REMEMBERED, *(call.number for call in self.calls)])
            self.outcomes = {number: outcome for number, outcome in self.outcomes.items() if number >= oldest}

    def told_as(self, judgement: Row, now: float) -> int | None:
        """The topic under which this story has been told already, if it has."""
        alerted = {call.topic for call in self.calls if call.deadline >= now}
        if (topic := int(judgement["topic"])) in alerted:
            return topic
        kin = judgement["kin"][["likeness", "topic", "is_major"]].tolist()
        told = [(like, other) for like, other, is_major in kin if like >= SAME_STORY and (is_major or other in alerted)]
        return max(told)[1] if told else None

    def call(self, number: int, judgement: Row) -> None:
        time, span = float(judgement["time"]), float(judgement["major_span"])
        topic, log_odds = int(judgement["topic"]), float(judgement["log_odds"])
        self.calls.append(Call(number, topic, time, time + HORIZON_SPANS * span, log_odds))

    def became_major(self, number: int | None, topic: int, time: float) -> Call | None:
        """Credit the first call about the topic, and return it. A muted topic has no `number`, and is no miss."""
        calls = [call for call in self.calls if call.topic == topic and call.number not in self.outcomes]
        for repeat in calls[1:]:
            self._fail(repeat)
        if not calls:
            if number is not None:
                self.misses += 1
                self.outcomes[number] = "miss", None
            return None
        self.hits += 1
        self.leads = [*self.leads[-_REMEMBERED:], time - calls[0].time]
        self.outcomes[calls[0].number] = "hit", self.leads[-1]
        if number is not None:
            self.outcomes[number] = "hit", self.leads[-1]
        return calls[0]

    def outcomes_at(self, now: float) -> dict[int, tuple[Outcome, float | None]]:
        """Alerts that are not listed are pending."""
        overdue: dict[int, tuple[Outcome, float | None]] = {
            call.number: ("false alarm", None) for call in self.calls if call.deadline < now
        }
        return overdue | self.outcomes

    def score(self, now: float) -> Score:
        undecided = [call for call in self.calls if call.number not in self.outcomes]
        overdue = sum(call.deadline < now for call in undecided)
        lead = median(self.leads) if self.leads else None
        return Score(self.hits, self.false_alarms + overdue, self.misses, len(undecided) - overdue, lead)

    def _fail(self, call: Call) -> None:
        self.false_alarms += 1
        self.outcomes[call.number] = "false alarm", None


def _best_shift(log_odds: Row, came_true: Row) -> float:
    """The likeliest constant to add to the log odds, by Newton's method."""
    shift = 0.0
    for _ in range(_NEWTON_STEPS):
        chances: Row = logistic(log_odds + shift)
        slope = (came_true - chances).sum() - shift / _SHIFT_PRIOR**2
        shift += max(-1.0, min(1.0, float(slope / ((chances * (1 - chances)).sum() + 1 / _SHIFT_PRIOR**2))))
    return shift
