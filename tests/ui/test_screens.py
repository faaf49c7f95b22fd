"""Each screen against a stored copy. After a change that is meant, run with UPDATE_SCREENS=1 and read the diff.

The frames are invented here, so that tuning the engine leaves the screens alone.
"""

import asyncio
import os
from concurrent.futures import Future
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tdt_tui.config import DashboardSettings
from tdt_tui.driver.feed import Status
from tdt_tui.driver.frames import AlertRow, Frame, ShiftRow, TopicRow
from tdt_tui.engine import snapshot as said
from tdt_tui.engine.commands import Controls
from tdt_tui.engine.queries.digest import Author, Folded
from tdt_tui.engine.queries.dossier import Dossier, Related
from tdt_tui.posts import Post
from tdt_tui.store.marks import Mark
from tdt_tui.ui.app import Dashboard
from tests.ui.conftest import is_prompting

NOW = datetime(2026, 3, 2, 12, tzinfo=UTC)
START = NOW - timedelta(hours=3)
POST = Post(START, "The Quarn ferry is stuck on a sandbank, with sixty of us aboard", "1", "deckhand", 1200)
SIGNALS = said.Signals(
    f1=0.6, f2=0.62, f3=0.4, f4=0.2, f5=0.1, f6=0.5, size=48, authors=41, retweets=19, age=10800, pace=30
)
WAIT, REASONS = said.TimeToMajor(5400, 1800, 14400), ("31 new authors in 1h, 4 times the hour before",)
FERRY = said.Topic(
    7, ("Quarn ferry", "sandbank", "aground"), POST, "emerging", None, 0.72, SIGNALS, (0, 1, 2, 5, 9, 14), START, NOW
)
STRIKE = replace(FERRY, id=3, words=("depot strike", "drivers"), state="major", history=(9, 30, 21, 12, 5, 2))
SPAM = replace(FERRY, id=9, words=("free coins",), state="growing", flood="copy-paste", probability=0)
WORDS = ("ferry", 0.5), ("sandbank", 0.3), ("aground", 0.2)
ALERTS = (
    said.Alert(1, START, "major", 3, 1, STRIKE.words, SIGNALS, ("0",), outcome="hit", lead=4500),
    said.Alert(
        2, NOW - timedelta(minutes=20), "emerging", 7, 0.6, FERRY.words, SIGNALS, ("1",), REASONS, WAIT, "pending"
    ),
)
SNAPSHOT = said.Snapshot(
    time=NOW,
    posts=2400,
    pace=150,
    scales=said.Scales(1800, 100, 86400),
    volume=tuple(40 + 3 * (window % 17) for window in range(60)),
    live_topics=3,
    topics=(),
    themes=(
        said.Theme(1, "new", WORDS, 0.2, (0, 0.05, 0.1, 0.2), (0.6, 0.6, 0.4), 0.1, ("aground",), ("late",), (POST,)),
    ),
    alerts=ALERTS,
    score=said.Score(1, 0, 0, 1, 4500),
    profile=said.LearntProfile(("ostrel",), ("OstrelTransit",), WORDS, (), (("deckhand", 0.3),)),
    controls=Controls(0.5),
)
STRAND = said.Strand(NOW - timedelta(minutes=5), ("lifeboat", "launched"), "1", 14, None, 3)
ANSWER = Post(NOW - timedelta(minutes=10), "Everyone aboard is safe. A tug is on its way", "2", "OstrelTransit", 184000)
DOSSIER = Dossier(
    7,
    said.TopicDetail(
        FERRY,
        WORDS,
        POST,
        (POST,),
        100,
        86400,
        48,
        ALERTS[1].time,
        None,
        ((1, 0.9),),
        REASONS,
        WAIT,
        "Alerted.",
        (STRAND,),
    ),
    times=tuple(START.timestamp() + 10800 * (post / 47) ** 0.4 for post in range(48)),
    first_post=POST,
    posts=(Folded(POST, 19, 2),),
    authors=(Author("deckhand", 1, 19, 1200),),
    links=(("https://example.com/ferry", 4),),
    related=(Related(STRIKE, shared_authors=5),),
    past_rates=((1,) * 6, (0.3,) * 6, (0.6,) * 6),
)
PAUSED = Status("simulated", "paused", 1, NOW, 900, 0.4, skips_gaps=True)
LIVE = Status("bluesky", "live", 1, connection="connected", rate=42, lag=2, gaps=1, notices=("posts are kept for 7d",))


class PreparedFeed:
    def __init__(self, status):
        self.status, self.transport = status, self if status.speed else None

    def start(self): ...

    def give_way(self): ...

    def author_name(self, author):
        return author

    def ask(self, question):
        future = Future()
        future.set_result(question(self))
        return future

    def frame(self, wish):
        rows = tuple(
            TopicRow(topic, "", False, POST, 0.6, ANSWER, "Harbour master called") for topic in (FERRY, STRIKE, SPAM)
        )
        return Frame(
            wish=wish,
            snapshot=SNAPSHOT,
            volume=SNAPSHOT.volume,
            rows=() if wish.filter else rows,
            matching=0 if wish.filter else 3,
            alerts=tuple(AlertRow(alert, "", alert.number == 1, "") for alert in ALERTS[::-1] if not wish.filter),
            marks=(Mark("watch", "lifeboat"),),
            marked_topics={},
            names={},
            unacknowledged=1,
            selected=7,
            selected_row=rows[0],
            has_begun=True,
            dossier=DOSSIER,
            found=None,
            thread=(),
            theme_topics=((rows[0], 0.9),),
            since=START,
            shift=(
                ShiftRow((AlertRow(ALERTS[1], "", False, ""),), "page", True, 0, False, ANSWER, rows[0].note),
                ShiftRow((AlertRow(ALERTS[0], "", True, ""),), "desk", False, 2, True, None, ""),
            ),
        )


SMALL, LARGE = (80, 24), (160, 48)
SCREENS = {
    "compiling": (Status("simulated", "compiling"), SMALL, []),
    "overview": (PAUSED, SMALL, []),
    "overview_large": (PAUSED, LARGE, []),
    "no_match": (PAUSED, SMALL, ["/", "z", "enter"]),
    "live_frozen": (LIVE, SMALL, ["space"]),
    "failed": (replace(PAUSED, phase="failed", failure="posts.csv: Input/output error"), SMALL, []),
    "topic": (PAUSED, SMALL, ["enter"]),
    "topic_large": (PAUSED, LARGE, ["enter"]),
    "alerts": (PAUSED, SMALL, ["3"]),
    "themes_large": (PAUSED, LARGE, ["4"]),
    "profile": (PAUSED, SMALL, ["6"]),
    "handover": (PAUSED, SMALL, ["7"]),
}


@pytest.mark.parametrize("name", SCREENS)
def test_screen(name, monkeypatch):
    status, size, keys = SCREENS[name]
    monkeypatch.setattr("textual.app.wait_for_idle", lambda *_: asyncio.sleep(0))

    async def draw():
        app = Dashboard(PreparedFeed(status), DashboardSettings())
        async with app.run_test(size=size) as pilot:
            for key in (None, *keys):
                await pilot.press(*filter(None, [key]))
                app.poll()
                while (status.revision and not app.is_settled) or (key == "enter" and is_prompting(app)):
                    await asyncio.sleep(0.005)
                    app.poll()
            await pilot.pause()
            return "".join(f"{app.canvas.render_line(y).text.rstrip()}\n" for y in range(size[1]))

    screen, path = asyncio.run(asyncio.wait_for(draw(), 60)), Path(__file__).parent / "screens" / f"{name}.txt"
    if os.environ.get("UPDATE_SCREENS"):
        path.write_text(screen, "utf-8")
    assert screen == path.read_text("utf-8")
