"""Every post in these tests is invented: they run on the demo's simulated stream."""

from functools import cache

import pytest

from tdt_tui import Config, Engine
from tdt_tui.cli.demo import with_profile
from tdt_tui.sources.simulator import simulate

CONFIG = with_profile(Config())


@cache
def _run():
    posts = list(simulate(hours=80, incidents=True))
    engine = Engine(CONFIG)
    return posts, engine, engine.feed(posts).alerts


@pytest.fixture
def posts():
    return _run()[0]


@pytest.fixture
def engine():
    """At the end of the stream. It is shared, so feed it nothing."""
    return _run()[1]


@pytest.fixture
def alerts():
    return _run()[2]


@pytest.fixture
def about(posts, alerts):
    """The alerts whose headline post belongs to a scripted incident."""
    labels = {post.id: post.label for post in posts}
    return lambda incident: [alert for alert in alerts if labels[alert.headline_id] == incident]
