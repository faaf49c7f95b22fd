"""The alerts given so far and how they turned out: one alert for a story, the running score, and recalibration."""

from collections.abc import Callable
from statistics import median

import msgspec
import numpy as np

from tdt_tui.engine.alerts.predictor import HORIZON_SPANS, logistic
from tdt_tui.engine.compiled import Row
from tdt_tui.engine.postlog import NO_TOPIC
from tdt_tui.engine.snapshot import Outcome, Score

SAME_STORY = 0.06  # The overlap with topics already told, summed, from which a topic is not news.
CLAIMED = 0.15  # Likewise for the claim of large topics on its words.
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
    echoes: dict[int, float] = {}  # Topics held back as part of a story already told, and until when.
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
        self.echoes = {survivor(topic): end for topic, end in sorted(self.echoes.items(), key=lambda echo: echo[1])}

    def settle(self, now: float) -> None:
        """Close the calls whose time is up. Hits wait as long, or early outcomes would all be good ones."""
        self.echoes = {topic: end for topic, end in self.echoes.items() if end >= now}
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
        """The topic under which this story has been told already, NO_TOPIC if no one topic, or None if it has not."""
        alerted = {call.topic for call in self.calls if call.deadline >= now}
        if (topic := int(judgement["topic"])) in alerted:
            return topic
        known = alerted | {echo for echo, end in self.echoes.items() if end >= now}
        kin = judgement["kin"].tolist()
        usual = 2 * min(overlap for _, overlap, _ in kin)  # In a narrow stream, every topic overlaps many others.
        told = [(max(overlap - usual, 0), other) for other, overlap, is_major in kin if is_major or other in known]
        if sum(overlap for overlap, _ in told) >= SAME_STORY:
            return int(max(told)[1])
        return NO_TOPIC if judgement["claim"] >= CLAIMED else None

    def admit(self, number: int, judgement: Row) -> bool:
        """Whether a topic that has passed the bar is news. If it is, the alert of this number is taken as given."""
        time, topic = float(judgement["time"]), int(judgement["topic"])
        deadline = time + HORIZON_SPANS * float(judgement["major_span"])
        told_as = self.told_as(judgement, time)
        if told_as is None:
            self.calls.append(Call(number, topic, time, deadline, float(judgement["log_odds"])))
        elif told_as != topic:
            self.echoes[topic] = deadline
        return told_as is None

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
