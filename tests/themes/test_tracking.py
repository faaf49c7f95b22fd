import re
from collections import Counter

import numpy as np
import pytest
from msgspec.structs import replace

from tdt_tui.config import Config, ThemeSettings
from tdt_tui.engine.engine import Engine
from tdt_tui.sources.simulator import simulate


def watched(engine):
    updates = []
    engine.on_themes = lambda _, themes: updates.append(themes)
    return updates


def updates_of(config, posts):
    engine = Engine(config)
    updates = watched(engine)
    engine.feed(posts)
    return updates


def test_a_steady_stream_keeps_its_themes_and_flags_nothing(streams):
    first, *later = updates_of(streams.config, streams.posts([streams.usual] * 52))
    assert sorted(streams.subject(theme.words) for theme in later[-1]) == sorted(streams.usual)
    assert {theme.id for theme in later[-1]} == {theme.id for theme in first}
    assert {theme.state for themes in later for theme in themes} == {"evolving"}
    assert sum(theme.share for theme in later[-1]) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("seed", range(5))
def test_a_planted_theme_is_flagged_once_and_retires_when_it_ends(streams, seed):
    planted = (*streams.usual * 4, "volcano")
    updates = updates_of(
        streams.config, streams.posts([streams.usual] * 8 + [planted] * 3 + [streams.usual] * 18, seed=seed)
    )
    flags = [
        (at, streams.subject(t.words[:5])) for at, themes in enumerate(updates) for t in themes if t.state == "new"
    ]
    assert [flag for flag in flags if flag[0]] in ([(8, "volcano")], [(9, "volcano")])
    assert len(updates[10]) == 5 and len(updates[-1]) == 4


def test_at_the_cap_news_takes_the_place_of_the_least_used(streams):
    hours = [streams.usual] * 4 + [("baking", "sailing", "chess")] * 3 + [("baking", "sailing", "chess", "volcano")] * 3
    updates = updates_of(replace(streams.config, themes=ThemeSettings(most=4)), streams.posts(hours))
    assert max(map(len, updates)) == 4
    assert {streams.subject(theme.words) for theme in updates[-1]} == {"baking", "sailing", "chess", "volcano"}


def test_sparse_windows_are_pooled(streams):
    assert len(updates_of(streams.config, streams.posts([streams.usual] * 41, pace=10))) == 2


def test_a_busy_window_is_sampled_evenly(streams):
    posts = streams.posts([["baking"], ["baking"], ["chess"]], pace=3000)
    engine = Engine(streams.config)
    engine.feed([replace(post, created_at=streams.start) for post in posts])
    engine.update_themes()
    shares = {streams.subject(theme.words): theme.share for theme in engine.snapshot().themes}
    assert shares == pytest.approx({"baking": 2 / 3, "chess": 1 / 3}, abs=0.04)


def test_rates_are_the_lectures(streams):
    posts = streams.posts([["baking", "chess"]] * 5)
    posts = [replace(post, retweet_of="0") if number % 3 == 0 else post for number, post in enumerate(posts)]
    hours = [
        [p for p in posts[at : at + 200] if any(streams.subject([w]) == "chess" for w in p.text.split())]
        for at in range(0, 800, 200)
    ]
    counts = np.array(
        [(len({p.author for p in hour}), len(hour), sum(bool(p.retweet_of) for p in hour)) for hour in hours]
    )
    theme = next(t for t in updates_of(streams.config, posts)[-1] if streams.subject(t.words) == "chess")
    assert theme.rates == pytest.approx(counts[-1] / (counts / [[4], [3], [2], [1]]).sum(axis=0), abs=0.005)
    assert theme.history == pytest.approx(counts[:, 1] / 200, abs=0.011)


def test_an_evolving_theme_gains_and_loses_words(streams):
    posts = streams.posts([streams.usual] * 7)
    posts[800:] = [replace(post, text=re.sub("yeast|oven|crust", r"\g<0> baguette", post.text)) for post in posts[800:]]
    updates = updates_of(streams.config, posts)
    before, after = (next(t for t in updates[at] if streams.subject(t.words[3:4]) == "baking") for at in (3, 4))
    assert (after.id, after.state) == (before.id, "evolving") and after.drift > before.drift
    assert "baguette" in after.gained and len(after.lost) == len(after.gained)


def test_posts_and_topics_have_mixtures(streams):
    posts, engine = streams.posts([streams.usual] * 3), Engine(streams.config)
    mixed = replace(posts[-1], text="rook pawn gambit bishop with sourdough and yeast", id="mixed")
    update = engine.feed([*posts, mixed])
    subjects = {theme.id: streams.subject(theme.words) for theme in engine.snapshot().themes}
    assert update.mixture(0) == () and update.themes[0] == 0
    assert [subjects[theme] for theme, _ in update.mixture(-1)] == ["chess", "baking"]
    assert sum(share for _, share in update.mixture(-1)) == pytest.approx(1)
    assert update.themes[-1] == update.mixture(-1)[0][0]
    assert engine.inspect(int(update.topics[-2])).themes[0][0] == update.themes[-2]


def test_themes_are_made_of_telling_words(streams):
    text = "@RobYorke https://example.org/a people {} 2026 🙂 #Sicily Sicily {} good"
    posts = [replace(p, text=text.format(p.text, p.text)) for p in streams.posts([streams.usual] * 2)]
    engine, words = Engine(streams.config), set()
    engine.on_theme_sample = lambda _, rows: words.update(map(engine.themes.word, rows.terms[: rows.starts[-1]]))
    engine.feed(posts)
    assert {word.lstrip("#") for word in words if not streams.subject([word])} == {"Sicily"} and len(words) == 49


def test_a_deleted_post_is_no_longer_typical(streams):
    engine = Engine(streams.config)
    engine.feed(streams.posts([streams.usual] * 3))
    deleted = engine.snapshot().themes[0].typical_posts[0]
    engine.delete([deleted.id])
    typical = engine.snapshot().themes[0].typical_posts
    assert len(typical) == 3 and deleted not in typical


def test_a_word_that_loses_its_number_leaves_its_theme(streams):
    posts, engine = streams.posts([["baking"]] * 4), Engine(streams.config)
    engine.feed(posts[:600])
    word, term = engine.snapshot().themes[0].words[0][0], engine.themes.model.state.themes.terms[0, 0]
    engine.themes.state.words.tenants[term] += 1  # As when a full vocabulary gives the number to another word.
    assert word not in dict(engine.snapshot().themes[0].words)
    engine.themes.state.pool.arrived[0] = 0
    engine.feed([replace(post, text=post.text.replace(word, "")) for post in posts[600:]])
    engine.update_themes()
    assert word not in dict(engine.snapshot().themes[0].words)
    assert np.linalg.norm(engine.themes.model.state.themes.weights[0]) == pytest.approx(1)


def test_batch_size_and_checkpoints_change_nothing(tmp_path):
    posts, whole = list(simulate(1, hours=12))[:4000], Engine(Config())
    expected_updates = watched(whole)
    expected = whole.feed(posts).themes.tolist()
    engine, themes = Engine(Config()), []
    updates = watched(engine)
    for at in range(0, len(posts), 37):
        themes += engine.feed(posts[at : at + 37]).themes.tolist()
        if at == 37 * 30:
            engine.save(tmp_path / "checkpoint")
            engine = Engine.restore(tmp_path / "checkpoint")
            engine.on_themes = lambda _, themes: updates.append(themes)
    assert len(Counter(expected)) > 5
    assert (themes, updates) == (expected, expected_updates)
