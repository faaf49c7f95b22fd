"""The loop of a live monitor: take what has arrived, play it to the engine, store it, send its alerts."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

import msgspec

from tdt_tui.config import Config, seconds
from tdt_tui.durations import MINUTE, format_duration
from tdt_tui.engine.engine import Engine
from tdt_tui.engine.snapshot import Alert
from tdt_tui.monitor.admission import Admission
from tdt_tui.monitor.health import Health
from tdt_tui.monitor.subject import Subject, entries_since, for_engine, restored
from tdt_tui.outputs.notify.destinations import Destination
from tdt_tui.outputs.notify.notices import notice_of
from tdt_tui.outputs.notify.notifier import Notifier
from tdt_tui.sources.live.source import Source, SourceError
from tdt_tui.store.alerts import StoredAlerts
from tdt_tui.store.database import StoreError
from tdt_tui.store.log import Entry, Log
from tdt_tui.store.retention import Retention

_BATCH_EVENTS = 1024
_IDLE = 0.1
_STORE_RETRY = 2.0
# A checkpoint costs about as much as replaying 30,000 posts, and tens of megabytes of writing.
_TIDY_SECONDS, _TIDY_ENTRIES = 15 * MINUTE, 500_000
_ROW_OVERHEAD = 1.6  # A row with its columns and indexes, against its JSON.
_FOLLOW_SECONDS = MINUTE
_FOLLOWED = 5  # Of learnt keywords, and of key users.


@dataclass
class _Unsaved:
    """What the engine has seen and the store has not. It is stored whole or not at all."""

    rows: list[tuple[int, Entry]] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    cursor: msgspec.Struct | None = None


class Monitor:
    """One thread calls `open`, then `step` over and over, then `close`."""

    subject: Subject

    def __init__(self, config: Config, source: Source[Any], log: Log, destinations: Sequence[Destination]) -> None:
        self.source, self.log = source, log
        self.revision = 0  # Counts the changes to the engine.
        self._config = for_engine(config)
        keep = seconds(config.live.keep) or source.usual_keep
        self._retention = Retention(log, keep, config.live.most_megabytes * 1_000_000)
        self._tidy_every = min(_TIDY_SECONDS, keep / 4)
        self._notifier = Notifier(destinations, StoredAlerts(log.database), log.texts)
        self._admission = Admission(log, source.keeps_bare_reposts, config.profile)
        terms = (
            f"keeps posts {format_duration(keep)}, up to {config.live.most_megabytes:,} MB, in {log.database.path.name}"
        )
        self.health = Health(source, self._notifier, terms, int(log.recall("gaps") or 0))
        self._unsaved = _Unsaved()
        self._entries = self._bytes = 0  # Since the last checkpoint.
        self._tidy_at = self._follow_at = self._retry_at = 0.0
        self._is_sound = False  # Whether the engine is just what the log and `_unsaved` make it.

    def open(self, make_subject: Callable[[Engine, Log, int], Subject] = lambda engine, *_: Subject(engine)) -> None:
        """Resume. `make_subject` is given the engine, the log, and the last serial number that the engine saw."""
        self.source.start()
        self._notifier.start()
        serial, saved = self.log.checkpoint()
        engine = restored(saved, self._config) if saved else Engine(self._config)
        is_rebuilt = engine is None
        if engine is None:
            engine, serial, self._entries = Engine(self._config), 0, 1
            self.health.remarks["rebuilt"] = "tdt or its settings changed, so topics were rebuilt from the kept posts"
            with self.log.database.transaction() as connection:
                self.log.remember(connection, "renumbered", self.log.last_serial())
        self.subject = make_subject(engine, self.log, serial)
        # These entries' alerts were stored with them, so none is raised again.
        for entries in entries_since(self.log, serial, keeps_ids=not is_rebuilt):
            if self.source.stopping.is_set():
                return
            self._entries += sum(1 for _ in self.subject.play(entries, []))
        self.subject.catch_up()
        self._is_sound = True

    def step(self) -> float:
        """Do a few milliseconds of work, and return the seconds until there is more."""
        now, is_full = time.monotonic(), False
        if now >= self._retry_at and self._is_sound:
            try:
                self._save()
                if now >= self._tidy_at or self._entries > _TIDY_ENTRIES or self._bytes > self._retention.headroom:
                    self._tidy()
                is_full = self._take()
                self._save()
                self.health.store_trouble = ""
            except StoreError as error:
                if not self._is_sound:
                    raise
                self.health.store_trouble, self._retry_at = str(error), now + _STORE_RETRY
        if now >= self._follow_at:
            self._follow_at = now + _FOLLOW_SECONDS
            self.source.follow(self._learnt_terms)
        self.health.review()
        if self.source.failure and not len(self.source.inbox):
            raise SourceError(self.source.failure)
        return 0 if is_full else _IDLE

    def close(self) -> None:
        """Store what has been read, since some sources cannot send it again."""
        try:
            self.source.stop_reading()
            if self._is_sound:
                self._save()
                while len(self.source.inbox):
                    self._take()
                    self._save()
                self._tidy()
        finally:
            self.source.close()
            self._notifier.close()

    def _take(self) -> bool:
        """Return whether more is waiting."""
        if delivery := self.source.inbox.peek(_BATCH_EVENTS):
            admitted, unsaved = list(self._admission.admit(delivery.events)), self._unsaved
            self.source.inbox.drop_peeked()
            self._is_sound = False
            unsaved.rows += self.subject.play(admitted, unsaved.alerts)
            unsaved.cursor = delivery.cursor
            self._is_sound = True
            self.revision += bool(admitted)
            self.health.count(admitted, delivery.time)
        return bool(len(self.source.inbox))

    def _save(self) -> None:
        unsaved = self._unsaved
        unsaved.rows += self.subject.obeyed()
        if not unsaved.rows and unsaved.cursor is None:
            return
        with self.log.database.transaction() as connection:
            size = self.log.append(connection, unsaved.rows)
            for alert in unsaved.alerts:
                notice = notice_of(alert, self.source.name)
                StoredAlerts.add(connection, notice.id, notice.json, self._notifier.keys_for(alert))
            if unsaved.cursor is not None:
                self.log.remember(connection, "cursor", unsaved.cursor)
            self.log.remember(connection, "gaps", self.health.gaps)
        self._unsaved = _Unsaved()
        self._entries += len(unsaved.rows)
        self._bytes += int(size * _ROW_OVERHEAD)
        if unsaved.cursor is not None:
            self.source.stored(unsaved.cursor)
        if unsaved.alerts:
            self._notifier.wake()

    def _tidy(self) -> None:
        """Take a checkpoint, and erase what is deleted, too old or too much."""
        if cutoff := self._retention.cutoff(self._tidy_every):
            held = {post.id for post in self.subject.held_posts()}
            self.subject.delete([post_id for post_id in self.log.post_ids(until=cutoff) if post_id in held])
            self.revision += 1
        if cutoff or self._entries:
            self.subject.engine.save(saved := BytesIO())
            self.log.save_checkpoint(saved.getbuffer())
        self._retention.trim(cutoff)
        self._entries = self._bytes = 0
        self._tidy_at = time.monotonic() + self._tidy_every

    def _learnt_terms(self) -> list[str]:
        profile = self.subject.engine.snapshot(0).profile
        words = [word for word, _ in profile.dynamic_keywords[:_FOLLOWED]]
        return words + [f"@{user}" for user, _ in profile.key_users[:_FOLLOWED] if not user.isdecimal()]
