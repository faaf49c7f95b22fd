"""The engine is a function of its log."""

import random
from dataclasses import replace

import msgspec
import numpy as np
import pytest

from tdt_tui import Engine, TdtError
from tdt_tui.sources.simulator import simulate


@pytest.fixture(scope="module")
def posts():
    return list(simulate(seed=3, hours=30))


def outcome(engine, batches):
    updates = [engine.feed(batch) for batch in batches]
    columns = [np.concatenate([getattr(u, name) for u in updates]).tolist() for name in ("topics", "themes", "merges")]
    return [*columns, [alert for update in updates for alert in update.alerts]], engine.snapshot()


@pytest.fixture(scope="module")
def unbroken(posts):
    (topics, themes, merges, alerts), snapshot = whole = outcome(Engine(), [posts])
    assert any(topics) and any(themes) and merges and snapshot.themes
    assert {"emerging", "major"} <= {alert.kind for alert in alerts}
    return whole


@pytest.mark.parametrize("largest", [1, 40, 3000])
def test_any_batch_size_gives_the_same_results(posts, unbroken, largest):
    sizes = random.Random(largest).choices(range(1, largest + 1), k=len(posts))
    cuts = [0, *(cut for cut in np.cumsum(sizes) if cut < len(posts)), len(posts)]
    assert outcome(Engine(), map(posts.__getitem__, map(slice, cuts, cuts[1:], strict=False))) == unbroken


def test_a_stream_cut_at_an_alert_gives_that_alert(posts, unbroken):
    (topics, _, _, alerts), _ = unbroken
    for place, alert in list(enumerate(alerts))[:4]:
        earlier = [post for post in posts if post.created_at <= alert.time]
        update = Engine().feed(earlier)
        assert list(update.alerts[: place + 1]) == alerts[: place + 1]
        assert update.topics.tolist() == topics[: len(earlier)]


@pytest.mark.parametrize("share", [0, 0.01, 0.55])
def test_a_restored_engine_carries_on_like_an_unbroken_one(posts, unbroken, tmp_path, share):
    cut, engine = int(share * len(posts)), Engine()
    before, _ = outcome(engine, [posts[:cut]])
    engine.save(tmp_path / "checkpoint")
    after, snapshot = outcome(Engine.restore(tmp_path / "checkpoint"), [posts[cut:]])
    assert ([first + second for first, second in zip(before, after, strict=True)], snapshot) == unbroken


def test_looking_changes_nothing(posts, unbroken):
    engine = Engine()

    def batches():
        for start in range(0, len(posts), 500):
            yield posts[start : start + 500]
            for topic in engine.snapshot(3).topics:
                assert replace(engine.inspect(topic.id).topic, muted=False) == topic

    assert outcome(engine, batches()) == unbroken


def test_labels_are_never_read(posts, unbroken):
    assert outcome(Engine(), [[msgspec.structs.replace(post, label=None) for post in posts]])[0] == unbroken[0]


def test_an_engine_answers_before_any_post():
    engine = Engine()
    assert engine.feed([]).alerts == ()
    assert (engine.snapshot().time, engine.snapshot().topics, engine.inspect(1)) == (None, (), None)


def test_a_damaged_checkpoint_gets_a_message(tmp_path):
    (tmp_path / "checkpoint").write_bytes(b"PK but no more")
    with pytest.raises(TdtError, match="not a readable checkpoint"):
        Engine.restore(tmp_path / "checkpoint")
