import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Lasso

from tdt_tui.config import ThemeSettings
from tdt_tui.engine.themes import factorisation as nmf
from tdt_tui.engine.themes.model import CoherentNMF
from tdt_tui.engine.themes.tracker import distances

TERMS = 80


def as_matrix(dense):
    rows = sparse.csr_matrix(dense)
    return nmf.Matrix(rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.data.astype(np.float32))


def as_dense(themes):
    dense = np.zeros((len(themes.terms), TERMS))
    np.add.at(dense, (np.arange(len(dense))[:, None], themes.terms), themes.weights)
    return dense


class Problem:
    """Random posts and heavily overlapping themes. Sizes include no posts, and more themes than posts."""

    def __init__(self, seed):
        dice = np.random.default_rng(seed)
        posts, self.slots = dice.choice([0, 1, 3, 40, 150]), int(dice.choice([1, 4, 12, 64]))
        self.posts = dice.random((posts, TERMS)) * (dice.random((posts, TERMS)) < 0.1) / 2
        self.sparsity, self.pulls = dice.choice([0.01, 0.1, 0.4]), dice.choice([0, 0.1, 5], self.slots)
        self.themes, self.index = nmf.new_themes(self.slots), nmf.new_index(self.slots)
        for terms, weights in zip(*self.themes, strict=True):
            terms[:], weights[:] = dice.choice(TERMS, nmf.WIDTH, replace=False), dice.random(nmf.WIDTH) ** 3
            weights /= np.linalg.norm(weights)
        self.before, self.work = nmf.Themes(*map(np.copy, self.themes)), nmf.new_work(self.slots)

    def encode(self):
        self.codes = nmf.new_codes(len(self.posts), self.slots)
        nmf.reindex(self.themes, self.index)
        nmf.encode(self.themes, self.index, as_matrix(self.posts), self.sparsity, self.work, self.codes)

    def move(self):
        nmf.move(self.themes, self.before, self.pulls, as_matrix(self.posts), self.codes.weights, self.work)

    def errors(self):
        return ((self.posts - self.codes.weights @ as_dense(self.themes)) ** 2).sum(axis=1)

    def objective(self):
        moved = ((as_dense(self.themes) - as_dense(self.before)) ** 2).sum(axis=1)
        return self.errors().sum() + self.sparsity * self.codes.weights.sum() + self.pulls @ moved


@pytest.mark.parametrize("seed", range(40))
def test_the_objective_never_rises_and_the_constraints_hold(seed):
    problem, objectives = Problem(seed), []
    for step in [problem.encode, problem.move] * 6:
        step()
        objectives.append(problem.objective())
        themes = as_dense(problem.themes)
        assert (themes >= 0).all() and (problem.codes.weights >= 0).all()
        assert np.linalg.norm(themes, axis=1) == pytest.approx(1, abs=1e-5)
        assert not problem.work.sums.any() and not problem.work.by_slot.any()
    assert (np.diff(objectives) <= 1e-4).all()
    assert objectives[-1] < objectives[0] or not problem.codes.weights.any()


@pytest.mark.parametrize("seed", range(20))
def test_codes_agree_with_a_reference_solver(seed):
    problem = Problem(seed)
    problem.encode()
    reference = Lasso(problem.sparsity / (2 * TERMS), fit_intercept=False, positive=True, tol=1e-10, max_iter=10**5)
    themes = as_dense(problem.themes)
    for post, code in zip(problem.posts[:10], problem.codes.weights, strict=False):
        assert code == pytest.approx(reference.fit(themes.T, post).coef_, abs=2e-3)
    assert problem.index.overlaps == pytest.approx(themes @ themes.T, abs=1e-5)
    assert problem.codes.explained == pytest.approx((problem.posts**2).sum(axis=1) - problem.errors(), abs=2e-3)


def block(dice, terms, posts):
    rows = np.zeros((posts, TERMS))
    for row in rows:
        row[dice.choice(terms, 5, replace=False)] = 0.4
    return rows


def drift_after(copies, **settings):
    dice, model = np.random.default_rng(0), CoherentNMF(ThemeSettings(most=1, **settings))
    for terms in (range(8), range(2, 10)):
        model.learn(as_matrix(np.tile(block(dice, terms, 50), (copies, 1))))
    assert model.state.ids.tolist() == [1]
    return distances(model.state.themes, model.state.before)[0]


def test_the_pull_restrains_quiet_and_busy_streams_alike():
    assert drift_after(1, pull=0.5) == pytest.approx(drift_after(20, pull=0.5), rel=1e-3)
    assert drift_after(1, pull=0.5) < drift_after(1, pull=0) / 2


def test_twins_merge_into_the_elder():
    dice, model = np.random.default_rng(0), CoherentNMF(ThemeSettings())
    model.learn(as_matrix(np.vstack([block(dice, range(8), 50), block(dice, range(8, 16), 50)])))
    assert sorted(model.state.ids[model.state.ids > 0]) == [1, 2]
    together = np.zeros((100, TERMS))
    together[:, :16] = 0.25
    for _ in range(4):
        model.learn(as_matrix(together))
    assert model.state.ids[model.state.ids > 0].tolist() == [1]
    assert as_dense(model.state.themes).sum(axis=0)[:16] == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize("posts", [np.zeros((0, TERMS)), np.zeros((9, TERMS)), np.eye(1, TERMS), np.ones((50, 6)) / 3])
def test_degenerate_updates_give_no_nan(posts):
    model = CoherentNMF(ThemeSettings(most=64))
    for _ in range(3):
        codes = model.learn(as_matrix(posts))
    assert np.isfinite(codes.weights).all() and np.isfinite(model.state.themes.weights).all()
    assert np.count_nonzero(model.state.ids) == (len(posts) == 50)
