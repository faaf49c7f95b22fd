"""Score alerts against a stream's labelled events, or else against its topics' own outcomes.

A story is major from t_hot, and t_mid lies halfway to t_hot from the first post of the span that made it so.
The first alert about a major story is a hit if it comes by the deadline. Between t_mid and t_hot it is neither hit nor
false for t_mid. Every other alert is false, except that one about unlabelled posts is left out.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, Protocol

import numpy as np

from tdt_tui.engine.compiled import Floats
from tdt_tui.engine.views import CITED_POSTS
from tdt_tui.learning.runs import NO_ROW, Run

type Deadline = Literal["t_mid", "t_hot"]
MAJORS, BY_MID, BY_HOT, FALSE = range(4)
_RESAMPLES = 2000


class Truth(Protocol):
    majors: dict[Hashable, tuple[float, float]]  # Each major story's t_mid and t_hot.

    def story_of(self, row: int) -> Hashable | None:
        """What an alert at this judgement is about; None if nothing says whether it is right."""


class OwnOutcomes:
    def __init__(self, run: Run) -> None:
        self._run, rows = run, run.judgements
        self.majors: dict[Hashable, tuple[float, float]] = {
            row: ((rows["span_start"][row] + rows["time"][row]) / 2, rows["time"][row])
            for row in np.flatnonzero(rows["is_major"]).tolist()
        }

    def story_of(self, row: int) -> Hashable:
        major = int(self._run.major_rows[row])
        return ("minor", int(self._run.stories[row])) if major == NO_ROW else major


class LabelledEvents:
    """An alert is about the label that more than half of the posts it cites carry."""

    def __init__(self, run: Run) -> None:
        self._run, self._stories = run, run.final(run.topics)
        self.story_of = cache(self._story_of)
        times = defaultdict(list)
        for label, time in zip(run.labels, run.times.tolist(), strict=True):
            if label is not None:
                times[label].append(time)
        self.majors: dict[Hashable, tuple[float, float]] = {}
        for label, event in times.items():
            event.sort()
            spans = zip(event, event[run.scales.major_posts - 1 :], strict=False)
            if span := next(((start, end) for start, end in spans if end - start <= run.scales.major_span), None):
                self.majors[label] = sum(span) / 2, span[1]

    def _story_of(self, row: int) -> Hashable | None:
        run, judgement = self._run, self._run.judgements[row]
        cited: list[str | None] = []
        for place in np.flatnonzero(self._stories[: judgement["serial"]] == run.stories[row])[::-1]:
            if run.survivor(int(run.topics[place]), judgement["merges"]) == judgement["topic"]:
                cited.append(run.labels[place])
                if len(cited) == CITED_POSTS:
                    break
        label, votes = Counter(cited).most_common(1)[0]
        return label if 2 * votes > len(cited) else ("mixed", int(run.stories[row]))


@dataclass
class Tally:
    """For each story: whether it is major, was hit by t_mid, was hit by t_hot, and its false alerts."""

    stories: dict[Hashable, list[int]] = field(default_factory=dict)
    alerts: int = 0
    repeats: int = 0
    leads: list[float] = field(default_factory=list)

    def totals(self) -> Floats:
        return np.array([[0, 0, 0, 0], *self.stories.values()]).sum(axis=0)

    def scores(self, deadline: Deadline) -> tuple[float, float, float]:
        """Recall, precision and F1."""
        totals = self.totals()
        hits = totals[BY_MID if deadline == "t_mid" else BY_HOT]
        return hits / max(totals[MAJORS], 1), hits / max(hits + totals[FALSE], 1), float(_f1(totals, deadline))

    def f1(self, deadline: Deadline = "t_mid") -> float:
        return self.scores(deadline)[2]


def tally(run: Run, truth: Truth | LabelledEvents, alert_rows: Iterable[int]) -> Tally:
    result, told = Tally({story: [1, 0, 0, 0] for story in truth.majors}), set()
    for row in alert_rows:
        result.alerts += 1
        if (story := truth.story_of(row)) is None:
            continue
        counts, time = result.stories.setdefault(story, [0, 0, 0, 0]), run.judgements["time"][row]
        t_mid, t_hot = truth.majors.get(story, (-np.inf, -np.inf))
        if story in told or time > t_hot:
            counts[FALSE] += 1
            result.repeats += story in told and story in truth.majors
        else:
            counts[BY_MID], counts[BY_HOT] = int(time <= t_mid), 1
            result.leads.append(float(t_hot - time))
        told.add(story)
    return result


def pooled(tallies: Sequence[Tally]) -> Tally:
    return Tally(
        {(stream, story): counts for stream, one in enumerate(tallies) for story, counts in one.stories.items()},
        sum(one.alerts for one in tallies),
        sum(one.repeats for one in tallies),
        [lead for one in tallies for lead in one.leads],
    )


def f1_interval(first: Tally, less: Tally | None = None) -> tuple[float, float]:
    """The 95% bootstrap interval of F1 at t_mid, or of its lead over another's on the same draws of stories."""
    compared = [first, less or Tally()]
    stories = list({story: None for one in compared for story in one.stories})
    if not stories:
        return 0.0, 0.0
    counts = np.array([[one.stories.get(story, [0, 0, 0, 0]) for story in stories] for one in compared])
    random, shares = np.random.RandomState(0), np.full(len(stories), 1 / len(stories))
    totals = np.array([random.multinomial(len(stories), shares) @ counts for _ in range(_RESAMPLES)])
    low, high = np.quantile(_f1(totals[:, 0], "t_mid") - _f1(totals[:, 1], "t_mid"), (0.025, 0.975)).tolist()
    return low, high


def _f1(totals: Floats, deadline: Deadline) -> Floats:
    hits = totals[..., BY_MID if deadline == "t_mid" else BY_HOT]
    return np.asarray(2 * hits / np.maximum(totals[..., MAJORS] + hits + totals[..., FALSE], 1))
