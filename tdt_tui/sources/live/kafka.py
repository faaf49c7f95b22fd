"""Kafka topics of JSON records, in any format that a recording may have."""

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import msgspec
from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition
from msgspec.structs import replace

from tdt_tui.config import InputSettings
from tdt_tui.events import Event, Gap
from tdt_tui.posts import EPOCH, Post
from tdt_tui.sources.live.messages import MessageReader
from tdt_tui.sources.live.partitions import Message, Partition, in_order
from tdt_tui.sources.live.source import HTTP, RECORD_BYTES, TOO_LARGE, OutageError, Source, SourceError
from tdt_tui.sources.live.track import Track

_TIMEOUT = 10.0
_POLL_SECONDS, _POLL_MESSAGES = 0.1, 1000
_MOST_WAITING = 40_000  # Over all partitions. One that runs further ahead of the rest is paused.
_COMMIT_SECONDS = 1.0
_METADATA_SECONDS = 60.0
_TUNING = {"fetch.wait.max.ms": 100, "fetch.queue.backoff.ms": 20, "queued.max.messages.kbytes": 16_384}
_ESSENTIALS = {"enable.auto.commit": False, "enable.partition.eof": True, "auto.offset.reset": "error"}
_REFUSALS = (
    KafkaError._AUTHENTICATION,
    KafkaError._INVALID_ARG,
    KafkaError.SASL_AUTHENTICATION_FAILED,
    KafkaError.TOPIC_AUTHORIZATION_FAILED,
    KafkaError.GROUP_AUTHORIZATION_FAILED,
)


class Offsets(msgspec.Struct, frozen=True):
    next: dict[str, int] = {}  # By "topic/partition".
    time: datetime | None = None


class Kafka(Source[Offsets]):
    """Reads every partition itself. Its group only records progress, so a restart waits for no rebalance."""

    name = "kafka"

    def __init__(
        self,
        settings: dict[str, Any],
        topics: Sequence[str],
        group: str,
        track: Track,
        fields: InputSettings,
        from_now: bool,
    ) -> None:
        super().__init__(Offsets(), _TIMEOUT)
        self.keeps_bare_reposts = not track
        self._settings, self._topics, self._group = settings, topics, group
        self._track, self._from_now = track, from_now
        self._reader = MessageReader(fields, self.skip)
        self._stored = self._committed = Offsets()
        self._trouble: KafkaError | None = None
        self._consumer: Consumer | None = None
        self._has_missed = False

    def stored(self, cursor: Offsets) -> None:
        self._stored = cursor

    def finish(self) -> None:
        self._disconnect()

    def _disconnect(self) -> None:
        consumer, self._consumer = self._consumer, None
        if consumer is not None:
            self._commit(consumer)
            consumer.close()  # This waits for the commit.

    def read(self) -> None:
        self._disconnect()
        self._trouble = None
        settings: dict[str, Any] = _TUNING | self._settings | _ESSENTIALS
        try:
            self._consumer = Consumer(
                settings | {"group.id": self._group or self.owner, "error_cb": self._note_trouble}
            )
            self._consume(self._consumer)
        except KafkaException as exception:
            error = self._trouble or exception.args[0]
            if error.code() in _REFUSALS:
                raise SourceError(f"{error.str()}; check the TDT_KAFKA_ variables and the user's rights") from None
            raise OutageError(error.str()) from None

    def _note_trouble(self, error: KafkaError) -> None:
        if error.code() in _REFUSALS or (not self._trouble and error.code() == KafkaError._ALL_BROKERS_DOWN):
            self._trouble = error

    def _consume(self, consumer: Consumer) -> None:
        places = self._places(consumer)
        partitions = {place: Partition(*place) for place in places}
        consumer.assign(self._starts(consumer, list(partitions.values())))
        self.connected()
        self._trouble = None
        listed_at = committed_at = time.monotonic()
        while not self.stopping.is_set():
            for message in consumer.consume(_POLL_MESSAGES, _POLL_SECONDS):
                self._receive(message, partitions)
            self._release(list(partitions.values()))
            self._balance(consumer, list(partitions.values()))
            if self._trouble:
                raise KafkaException(self._trouble)
            if time.monotonic() - committed_at > _COMMIT_SECONDS:
                self._commit(consumer)
                committed_at = time.monotonic()
            if time.monotonic() - listed_at > _METADATA_SECONDS:
                if self._places(consumer) != places:
                    return
                listed_at = time.monotonic()

    def _places(self, consumer: Consumer) -> list[tuple[str, int]]:
        places = []
        for name in self._topics:
            try:
                topic = consumer.list_topics(name, _TIMEOUT).topics[name]
            except KafkaException:
                consumer.poll(0)  # This reports the cause.
                raise
            if topic.error and topic.error.code() in _REFUSALS:
                raise KafkaException(topic.error)
            if topic.error or not topic.partitions:
                raise OutageError(f"there is no topic {name!r} yet; check --topic", HTTP, needs_operator=True)
            places += [(name, number) for number in sorted(topic.partitions)]
        return places

    def _starts(self, consumer: Consumer, partitions: Sequence[Partition]) -> list[TopicPartition]:
        """The store's offsets come first: the group's may be a moment behind them."""
        starts = [TopicPartition(one.topic, one.number) for one in partitions]
        if any(one.key not in self.cursor.next for one in partitions):
            starts = consumer.committed(starts, _TIMEOUT)
            if error := next((start.error for start in starts if start.error), None):
                raise KafkaException(error)  # Taken for "no offset", it would read the whole topic again.
        offsets = {}
        for partition, start in zip(partitions, starts, strict=True):
            if not (watermarks := consumer.get_watermark_offsets(start, _TIMEOUT)):
                raise OutageError(f"{partition.key} did not answer")
            low, high = watermarks
            wanted = self.cursor.next.get(partition.key, start.offset if start.offset >= 0 else low)
            offsets[partition.key] = high if self._from_now else wanted if low <= wanted <= high else low
            self._has_missed |= offsets[partition.key] != wanted
        self.cursor, self._from_now = replace(self.cursor, next=offsets), False
        self.deliver(())
        return [TopicPartition(one.topic, one.number, offsets[one.key]) for one in partitions]

    def _receive(self, message: Any, partitions: dict[tuple[str, int], Partition]) -> None:
        error = message.error()
        if error and error.code() != KafkaError._PARTITION_EOF:
            raise KafkaException(error)
        partition = partitions[message.topic(), message.partition()]
        partition.is_at_end = bool(error)
        if error:
            return
        milliseconds = message.timestamp()[1]
        sent = datetime.fromtimestamp(milliseconds / 1000 if 0 < milliseconds < 7e12 else time.time(), UTC)
        value, events = message.value() or b"", list[Event]()
        if len(value) > RECORD_BYTES:
            self.skip(TOO_LARGE)
            value = b""
        posts, deletions = self._reader.read(value)
        for index, post in enumerate(posts):
            if (post.retweet_of and not post.text) or self._track.takes(post):
                events.append(post if post.id else replace(post, id=f"{partition.key}/{index}/{message.offset()}"))
        events += deletions
        # Neither a post dated far ahead nor a message with no post may hold back the rest of its partition.
        due = min(sent, *(post.created_at for post in posts)) if posts else EPOCH
        partition.waiting.append(Message(due, message.offset(), events, time.monotonic()))

    def _release(self, partitions: Sequence[Partition]) -> None:
        offsets, latest, events = dict(self.cursor.next), self.cursor.time, list[Event]()
        for partition, message in in_order(partitions):
            offsets[partition.key] = message.offset + 1
            if any(isinstance(event, Post) for event in message.events):
                if self._has_missed and latest:
                    events.append(Gap(min(latest, message.time), message.time))
                self._has_missed, latest = False, message.time
            events += message.events
        if offsets != self.cursor.next:
            self.cursor = Offsets(offsets, latest)
            is_current = all(one.is_at_end for one in partitions)
            self.deliver(events, datetime.now(UTC) if is_current else latest)

    def _balance(self, consumer: Consumer, partitions: Sequence[Partition]) -> None:
        most = max(_MOST_WAITING // len(partitions), 2 * _POLL_MESSAGES)
        for one in partitions:
            if len(one.waiting) < most // 2 if one.is_paused else len(one.waiting) > most:
                (consumer.resume if one.is_paused else consumer.pause)([TopicPartition(one.topic, one.number)])
                one.is_paused = not one.is_paused

    def _commit(self, consumer: Consumer) -> None:
        stored = self._stored
        if stored.next and stored is not self._committed:
            places = [(key.rpartition("/"), offset) for key, offset in stored.next.items()]
            offsets = [TopicPartition(topic, int(number), offset) for (topic, _, number), offset in places]
            with suppress(KafkaException):  # The store's own offsets decide where a restart begins.
                consumer.commit(offsets=offsets, asynchronous=True)
                self._committed = stored
