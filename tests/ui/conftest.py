import asyncio
import time
from contextlib import closing
from functools import cache

import pytest

from tdt_tui.cli.demo import with_profile
from tdt_tui.config import Config, override
from tdt_tui.driver.player import Player
from tdt_tui.posts import Batch
from tdt_tui.sources.simulator import simulate
from tdt_tui.store.database import Database
from tdt_tui.store.marks import Marks
from tdt_tui.ui.app import Dashboard
from tdt_tui.ui.prompt import Prompt

CONFIG = override(with_profile(Config()), {"major": {"posts": 100, "span": "24h"}}, "tests")
PATIENCE = 240  # The first test may have to compile the engine.


@cache
def _stream():
    return tuple(simulate(hours=16))


@pytest.fixture
def stream():
    return list(_stream())


@pytest.fixture
def new_player(tmp_path):
    """Players start paused, at the first post, and share one store."""
    players = []
    with closing(Database(tmp_path / "store.sqlite")) as database:

        def make(batches=None, config=CONFIG, **options):
            if batches is None:
                posts = _stream()
                batches = [Batch(posts[at : at + 500]) for at in range(0, len(posts), 500)]
            players.append(Player("simulated", batches, config, Marks(database, "test"), is_paused=True, **options))
            return players[-1]

        yield make
        for player in players:
            player.stop()


def is_prompting(app):
    """The canvas takes the prompt's line back some time after the key that closes it."""
    return app.query_one(Prompt).display or app.canvas.size.height < app.size.height


class Operator:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def lines(self):
        return [self.app.canvas.render_line(y).text for y in range(self.app.canvas.size.height)]

    @property
    def screen(self):
        return "\n".join(self.lines)

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            while key in ("enter", "escape") and is_prompting(self.app):
                await asyncio.sleep(0.005)
            await self.settle()

    async def enter(self, key, text):
        await self.pilot.press(key, *text)
        await self.press("enter")

    async def settle(self):
        app, deadline, calm = self.app, time.monotonic() + PATIENCE, 0
        while calm < 2:
            assert time.monotonic() < deadline, self.screen
            await asyncio.wrap_future(app.feed.ask(lambda _: None))
            await asyncio.sleep(0.005)
            app.poll()
            is_still = app.feed.status.phase in ("paused", "ended", "failed") and not app.view.fitting.endswith("…")
            calm = calm + 1 if is_still and app.is_settled else 0


@pytest.fixture
def drive(new_player, tmp_path, monkeypatch):
    """Run `script(operator)` on a dashboard that has played to `until`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NO_COLOR", raising=False)
    # Pilot waits for the whole process to go idle after each key; `settle` waits for the right thing.
    monkeypatch.setattr("textual.app.wait_for_idle", lambda *_: asyncio.sleep(0))

    def run(script, batches=None, size=(80, 24), until="end"):
        async def main():
            app = Dashboard(new_player(batches), CONFIG.dashboard)
            async with app.run_test(size=size, notifications=True) as pilot:
                operator = Operator(app, pilot)
                await operator.settle()
                await operator.enter("t", until)
                await script(operator)
            return app

        return asyncio.run(main())

    return run
