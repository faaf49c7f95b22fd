from datetime import timedelta

import pytest

from tdt_tui import Engine, Post, TdtError, load_config
from tdt_tui.engine.commands import Watch
from tdt_tui.engine.queries.archive import Archive
from tdt_tui.engine.queries.preview import preview
from tdt_tui.engine.triage.rules import matches, parse_rule, spell_rule
from tdt_tui.sources.simulator import START

POSTS = [
    Post(START, "A gas leak at the depot", "0", "Reporter", 50_000),
    Post(START, "They will be prosecuted for this leak", "1", "passer_by", 40),
    Post(START, "@Reporter what leak?", "2", "Neighbour", 30_000, reply_to="0"),
    Post(START, "There is no leak", "3", "Acme", 90_000),
    Post(START, "RT @Acme: There is no leak", "4", "Fan", 25_000),
    Post(START, "Leaky, says @reporter", "5", "Wag", 10, quote_of="3"),
]


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("Gas  Leak", [0]),
        ("prosecut*, depot", [0, 1]),
        ("leak followers:30k", [0, 2, 3]),
        ("leak is:outside", [0, 1, 2]),
        ("leak followers:20k is:original is:outside", [0]),
        ("leak* is:reply is:quote", [2, 5]),
        ("leak is:retweet", [4]),
        ("@reporter @WAG", [0, 5]),
        ('"@reporter" level:page', [2, 5]),
    ],
)
def test_a_post_must_meet_every_condition(text, places):
    rule = parse_rule(text)
    assert list(matches(rule, POSTS, {"acme"})) == places
    assert parse_rule(spell_rule(rule)) == rule


@pytest.mark.parametrize(
    "text", ["", "is:original", "leak is:rumour", "followers:many", "leak level:9", "@", "x" * 101]
)
def test_a_senseless_rule_is_refused(text):
    with pytest.raises(TdtError):
        Engine().command(Watch(text))


@pytest.mark.parametrize(
    ("table", "cause"),
    [('word = ["a"]', "unknown field `word`"), ('kinds = ["reply"]', "needs words"), ("followers = -1", "followers")],
)
def test_a_mistake_in_the_config_is_named(tmp_path, table, cause):
    (path := tmp_path / "config.toml").write_text(f"[[watch.rules]]\n{table}")
    with pytest.raises(TdtError, match=cause):
        load_config(path)


def test_a_rule_sets_the_level_and_does_not_nag():
    engine = Engine()
    engine.command(Watch("@mayor level:page"))
    texts = "ferry sandbank aground", "ferry sandbank aground", "depot strike", "bridge closure", "museum opening"
    posts = [Post(START + timedelta(seconds=n / 10), text, str(n), "Mayor") for n, text in enumerate(texts)]
    assert [(a.headline_id, a.level) for a in engine.feed(posts).alerts] == [
        ("0", "page"),
        ("2", "page"),
        ("3", "page"),
    ]


def test_the_preview_agrees_with_what_the_rule_then_does(posts):
    text, engine, archive = "followers:300k is:original", Engine(), Archive(100_000)
    engine.command(Watch(text))
    update = engine.feed(posts)
    archive.add(posts, update.topics, update.merges)
    fired = sum(alert.kind == "watch" for alert in update.alerts)
    told = preview(parse_rule(text), engine, archive)
    assert fired > 5
    assert int(told.removeprefix("would have fired ").partition("×")[0]) == pytest.approx(fired, rel=0.2)
