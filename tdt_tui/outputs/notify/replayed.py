"""Notifications for a recording's alerts, when they are asked for."""

from collections.abc import Sequence

from tdt_tui.config import NotifySettings
from tdt_tui.errors import ConfigError
from tdt_tui.outputs.notify.destinations import Destination, configured
from tdt_tui.outputs.notify.notices import notice_of
from tdt_tui.outputs.notify.notifier import Notifier
lazy from tdt_tui.engine.engine import Update


def required(settings: NotifySettings) -> list[Destination]:
    if destinations := configured(settings):
        return destinations
    raise ConfigError("there is nowhere to notify: list URLs under notify.apprise or notify.webhooks in the config")


class ReplayNotifier(Notifier):
    """Its own outbox, in memory. An alert that comes again after a rewind is not sent again.

    A recording's alerts are not happening now, so they keep no hours.
    """

    def __init__(self, settings: NotifySettings, source: str) -> None:
        destinations = required(settings)
        for destination in destinations:
            destination.timetable = None
        super().__init__(destinations, self, self._texts_of)
        self._texts: dict[str, str] = {}
        self._source = f"replay of {source}"
        self._notices: list[tuple[str, list[str]]] = []
        self._ids: set[str] = set()
        self.start()

    def send(self, update: Update) -> None:
        self._texts.update((post.id, post.text) for post in update.headlines)
        for alert in update.alerts:
            if (notice := notice_of(alert, self._source)).id not in self._ids:
                self._ids.add(notice.id)
                self._notices.append((notice.json, self.keys_for(alert)))
                self.wake()

    def _texts_of(self, ids: Sequence[str]) -> dict[str, str]:
        return {post_id: self._texts[post_id] for post_id in ids if post_id in self._texts}

    def waiting(self, destination: str, after: int, most: int) -> list[tuple[int, str]]:
        later = enumerate(self._notices[after:], after + 1)
        return [(serial, notice) for serial, (notice, keys) in later if destination in keys][:most]

    def delivered(self, destination: str, serial: int) -> None:
        pass
