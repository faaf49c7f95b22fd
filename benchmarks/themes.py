"""Coherent NMF beside scikit-learn's MiniBatchNMF and gensim's Nmf, on the same terms and steps.

python benchmarks/themes.py DATA --gensim PYTHON
"""

import os
import pickle
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import islice, pairwise
from pathlib import Path
from statistics import fmean

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import numpy as np
from scipy import sparse
from theme_runs import STEP, THEMES, TOP_WORDS, Run, Tops, dense_tops, run

from tdt_tui.config import Config, StreamSettings, ThemeSettings
from tdt_tui.engine.engine import Engine
from tdt_tui.engine.snapshot import Theme
from tdt_tui.engine.themes.factorisation import Matrix
from tdt_tui.engine.themes.model import CoherentNMF
from tdt_tui.engine.themes.tracker import distances
from tdt_tui.learning.theme_scores import diversity, npmi
from tdt_tui.posts import Post
from tdt_tui.sources.recording import Recording
from tdt_tui.sources.simulator import simulate

STREAMS = ("agency", "london", "events_en")
SEEDS = 5
PLANTED = "otter escaped aquarium keeper enclosure whiskers fountain paddling sighting rescue mascot herring"


def read(path: Path) -> list[Post]:
    return [post for batch in Recording([path]) for post in batch.posts]


def samples_of(posts: list[Post]) -> list[sparse.csr_matrix]:
    """What the engine learns from at each of its updates."""
    engine, samples = Engine(), []

    def keep(_: object, sample: Matrix) -> None:
        end = sample.starts[-1]
        samples.append((np.diff(sample.starts), engine.themes.keys(sample.terms[:end]), sample.weights[:end].copy()))

    engine.on_theme_sample = keep
    engine.feed(posts)
    lengths, keys, weights = map(np.concatenate, zip(*samples, strict=True))
    whole = sparse.csr_matrix((weights, np.unique(keys, return_inverse=True)[1], np.append(0, lengths.cumsum())))
    return [whole[start:end] for start, end in pairwise(np.cumsum([0, *(len(sample[0]) for sample in samples)]))]


def recut(samples: list[sparse.csr_matrix], size: int) -> list[sparse.csr_matrix]:
    whole = sparse.vstack(samples, "csr")
    return [whole[start:end] for start, end in pairwise(range(0, whole.shape[0] + 1, size))]


def as_posts(step: sparse.csr_matrix) -> Matrix:
    return Matrix(step.indptr.astype(np.int64), step.indices.astype(np.int32), step.data)


def run_coherent(steps: list[sparse.csr_matrix]) -> Run:
    model = CoherentNMF(ThemeSettings(most=THEMES))
    terms, weights = model.state.themes

    def tops() -> Tops:
        return [terms[slot][weights[slot] > 0][:TOP_WORDS] for slot in np.flatnonzero(model.state.ids)]

    return run(list(map(as_posts, steps)), model.learn, tops)


def run_scikit_learn(steps: list[sparse.csr_matrix]) -> Run:
    from sklearn.decomposition import MiniBatchNMF

    model = MiniBatchNMF(THEMES, batch_size=STEP, random_state=0)
    return run(steps, model.partial_fit, lambda: dense_tops(model.components_))


def run_gensim(steps: list[sparse.csr_matrix], python: Path) -> Run:
    script = Path(__file__).with_name("theme_runs.py")
    return Run(**pickle.loads(subprocess.check_output([python, script], input=pickle.dumps(steps))))


def scores(result: Run, steps: list[sparse.csr_matrix], whole: sparse.csc_matrix) -> str:
    tops = result.tops
    return (
        f"{len(steps) * STEP / result.seconds:>11,.0f}"
        f"{fmean(fmean(npmi(whole, top)) for top in tops.values()):>14.3f}"
        f"{fmean(fmean(npmi(steps[number], top)) for number, top in tops.items()):>12.3f}"
        f"{fmean(map(diversity, tops.values())):>11.3f}{fmean(map(len, tops.values())):>8.1f}"
    )


def compare(steps: list[sparse.csr_matrix], gensim: Path) -> None:
    whole = sparse.vstack(steps).tocsc()
    runs = {
        "coherent": run_coherent(steps),
        "scikit-learn": run_scikit_learn(steps),
        "gensim": run_gensim(steps, gensim),
    }
    print(f"  {'':<13}{'posts/s':>11}{'NPMI, stream':>14}{'NPMI, step':>12}{'diversity':>11}{'themes':>8}")
    for name, result in runs.items():
        print(f"  {name:<13}{scores(result, steps, whole)}")
    ours, *peers = (result.seconds for result in runs.values())
    print(f"  {min(peers) / ours:.1f} times the faster peer")


def drift_and_error(steps: list[sparse.csr_matrix], **settings: float) -> np.ndarray:
    """The mean drift of evolving themes, and the squared error on the posts just learnt from and on the next."""
    model, drifts, errors = CoherentNMF(ThemeSettings(most=THEMES, **settings)), [], np.zeros(2)
    state = model.state
    for step in steps:
        posts, squares = as_posts(step), float(step.data @ step.data)
        unseen = squares - model.encode(posts).explained.sum()
        model.learn(posts)
        errors += squares - model.encode(posts).explained.sum(), unseen
        drifts += distances(state.themes, state.before)[(state.ids > 0) & (state.born < model.updates)].tolist()
    return np.array([fmean(drifts), *errors])


def report_pull(label: str, steps: list[sparse.csr_matrix]) -> None:
    drift, error, unseen = drift_and_error(steps) / drift_and_error(steps, pull=0)
    print(
        f"  Pull on/off, {label}: drift {drift:.2f}, squared error {error - 1:+.1%}, on unseen posts {unseen - 1:+.1%}"
    )


def report_scaling(samples: list[sparse.csr_matrix]) -> None:
    for size in (250, 1000, 4000, 16000):
        steps = recut(samples, size)
        print(f"  {size:>6,} posts a step: {run_coherent(steps).seconds / (size * len(steps)) * 1e6:.2f} us a post")


def report_share_of_engine(posts: list[Post]) -> None:
    engine, spent = Engine(), []
    follow = engine.themes.follow

    def timed_follow(*arguments: object) -> object:
        start = time.thread_time()
        coded = follow(*arguments)
        spent.append(time.thread_time() - start)
        return coded

    engine.themes.follow = timed_follow
    start = time.process_time()
    engine.feed(posts)
    print(f"  Themes took {sum(spent) / (time.process_time() - start):.0%} of the engine's processor time")


def updates_of(posts: list[Post], config: Config | None = None) -> list[tuple[datetime, list[Theme]]]:
    """Each update's time and new themes."""
    engine, updates = Engine(config), []
    engine.on_themes = lambda moment, themes: updates.append((moment, [t for t in themes if t.state == "new"]))
    engine.feed(posts)
    return updates


def first_flag(updates: list[tuple[datetime, list[Theme]]], words: set[str], least: int) -> int | None:
    for number, (_, themes) in enumerate(updates):
        if any(len(words & {word.lower() for word, _ in theme.words}) >= least for theme in themes):
            return number
    return None


@cache
def chatter() -> np.ndarray:
    texts = (post.text for post in simulate(0, np.inf) if post.label is None and not post.retweet_of)
    return np.array(list(islice(texts, 60_000)), object)


def steady(seed: int, windows: int, pace: int, planted_from: int, planted_share: float) -> Iterator[Post]:
    """The simulator's chatter, shuffled to take out its daily round, with a theme planted from some window on."""
    random, start = np.random.default_rng(seed), datetime(2026, 1, 1, tzinfo=UTC)
    texts = random.permutation(chatter())[: windows * pace].tolist()
    for number, text in enumerate(texts):
        if number >= planted_from * pace and random.random() < planted_share:
            text = " ".join([*random.choice(PLANTED.split(), 5, replace=False), *text.split()[:4]])
        yield Post(start + timedelta(hours=number / pace), text)


def report_simulation() -> None:
    config = Config(stream=StreamSettings(window="1h"))
    for pace, share in ((200, 0.05), (1000, 0.02)):
        flags, delays = 0, []
        for seed in range(SEEDS):
            updates = updates_of(list(steady(seed, 56, pace, 51, share)), config)
            flags += sum(len(themes) for _, themes in updates[1:51])
            flag = first_flag(updates[51:], set(PLANTED.split()), 5)
            delays.append("never" if flag is None else flag + 1)
        print(f"  {pace} posts a window: {flags} flags in {50 * SEEDS} steady updates; a theme planted in")
        print(f"    {share:.0%} of posts was flagged at update {', '.join(map(str, delays))}")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds streams/")
    parser.add_argument("--gensim", type=Path, required=True, metavar="PYTHON", help="a Python 3.13 that has gensim")
    args = parser.parse_args()
    for name in STREAMS:
        print(name)
        posts = read(args.data / "streams" / f"{name}.jsonl.gz")
        samples = samples_of(posts)
        steps = recut(samples, STEP)
        compare(steps, args.gensim)
        report_pull(f"{STEP:,} posts a step", steps)
        report_pull("the engine's updates", samples)
        if name == "london":
            report_scaling(samples)
            report_share_of_engine(posts)
        if name == "agency":
            updates = updates_of(posts)
            flag = first_flag(updates, {"lugg", "#riverlugg"}, 1)
            print("  River Lugg flagged:", "never" if flag is None else f"{updates[flag][0]:%Y-%m-%d %H:%M}")
    print("simulation")
    report_simulation()


if __name__ == "__main__":
    main()
