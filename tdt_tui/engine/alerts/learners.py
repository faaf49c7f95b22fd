"""The lecture's semi-supervised learners, which see only f1 to f6.

Each is fitted in memory from a few labelled topics, as many major as minor, and many unlabelled ones.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from tdt_tui.engine.alerts.features import FEATURES, LECTURE_SIGNALS
from tdt_tui.engine.alerts.model import Examples
from tdt_tui.engine.alerts.predictor import logistic
from tdt_tui.engine.compiled import Floats, Ints, Table
from tdt_tui.errors import InputError

type Scorer = Callable[[Floats], Floats]  # From rows to a score in 0..1, of which a half is undecided.

RATE_VIEW, OVERLAP_VIEW = slice(0, 3), slice(3, 6)
_BOTH_VIEWS = slice(0, 6)
_UNLABELLED = -1
_DETECTED_SHARE = 0.2  # Of the major threshold. No signal carries size, so smaller topics are not put to the learners.
_ROUNDS = 10
_ADOPTED = 3  # For each class, by each learner in a round.
_SMOOTHING = 0.01  # Keeps naive Bayes from trusting a signal that never varied.
_UNLABELLED_WEIGHT = 0.1


def is_detected(features: Floats) -> Table:
    return features[:, 0] >= np.log2(_DETECTED_SHARE) - 1e-4


def fit_learner(name: str, examples: Examples, signals: Sequence[str] = LECTURE_SIGNALS) -> Scorer:
    """A scorer of rows of FEATURES. Signals that are not named are held at zero."""
    if not (examples.major and examples.minor):
        raise InputError(f"the model has no examples of both major and minor topics, which {name} needs")
    columns, is_used = [FEATURES.index(signal) for signal in LECTURE_SIGNALS], np.isin(LECTURE_SIGNALS, signals)
    groups = examples.major, examples.minor, examples.unlabelled
    table = np.array([row for group in groups for row in group]) * is_used
    scorer = LEARNERS[name](table, np.repeat([1, 0, _UNLABELLED], list(map(len, groups))))

    def score(features: Floats) -> Floats:
        scores, detected = np.zeros(len(features)), is_detected(features)
        if detected.any():
            scores[detected] = scorer(features[detected][:, columns] * is_used)
        return scores

    return score


def co_training(table: Floats, labels: Ints) -> Scorer:
    """An SVM on each view labels, for both, the topics that it is surest of."""
    return _teach_each_other(table, labels, (RATE_VIEW, OVERLAP_VIEW))


def self_training_svm(table: Floats, labels: Ints) -> Scorer:
    """Stands in for a transductive SVM."""
    return _teach_each_other(table, labels, (_BOTH_VIEWS,))


def ensemble(table: Floats, labels: Ints) -> Scorer:
    """A tree, an SVM and naive Bayes learn from the topics on which all three agree. The score is their vote."""
    voters = DecisionTreeClassifier(max_depth=3, class_weight="balanced", random_state=0), _svm(), _naive_bayes()
    labels = labels.copy()
    for _ in range(_ROUNDS):
        known = labels != _UNLABELLED
        votes = sum(voter.fit(table[known], labels[known]).predict(table) for voter in voters)
        _adopt(labels, voters[1].decision_function(table) * (votes % len(voters) == 0))
    return lambda rows: np.mean([voter.predict(rows) for voter in voters], axis=0)


def semi_supervised_naive_bayes(table: Floats, labels: Ints) -> Scorer:
    """Expectation maximisation: an unlabelled topic counts for each class by its chance of being in it."""
    known = labels != _UNLABELLED
    learner = _naive_bayes().fit(table[known], labels[known])
    for _ in range(_ROUNDS):
        chance = np.where(known, labels, learner.predict_proba(table)[:, 1])
        weights = np.concatenate([chance, 1 - chance]) * np.tile(np.where(known, 1, _UNLABELLED_WEIGHT), 2)
        learner.fit(np.tile(table, (2, 1)), np.repeat([1, 0], len(table)), sample_weight=weights)
    return lambda rows: learner.predict_proba(rows)[:, 1]


LEARNERS: dict[str, Callable[[Floats, Ints], Scorer]] = {
    "co-training": co_training,
    "ensemble": ensemble,
    "self-training SVM": self_training_svm,
    "semi-supervised NB": semi_supervised_naive_bayes,
}


def _teach_each_other(table: Floats, labels: Ints, views: Sequence[slice]) -> Scorer:
    labels, machines = labels.copy(), [(_svm(), view) for view in views]
    for _ in range(_ROUNDS):
        for machine, view in machines:
            known = labels != _UNLABELLED
            _adopt(labels, machine.fit(table[known, view], labels[known]).decision_function(table[:, view]))
    return lambda rows: logistic(sum(machine.decision_function(rows[:, view]) for machine, view in machines))


def _adopt(labels: Ints, margins: Floats) -> None:
    """Label the surest unlabelled topics on each side, as many for one class as for the other."""
    open_rows = np.flatnonzero(labels == _UNLABELLED)
    in_order = open_rows[np.argsort(margins[open_rows], kind="stable")]
    count = min(_ADOPTED, int((margins[open_rows] > 0).sum()), int((margins[open_rows] < 0).sum()))
    labels[in_order[:count]], labels[in_order[len(in_order) - count :]] = 0, 1


def _svm() -> Any:
    return make_pipeline(StandardScaler(), SVC(class_weight="balanced"))


def _naive_bayes() -> Any:
    return GaussianNB(priors=(0.5, 0.5), var_smoothing=_SMOOTHING)
