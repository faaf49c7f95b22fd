"""Where alerts can be sent."""

import hashlib
import logging
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import msgspec
import requests
lazy import apprise
lazy from confluent_kafka import KafkaException, Producer

from tdt_tui.config import LEVELS, Addressees, Level, NotifySettings, seconds
from tdt_tui.credentials import address, scrubbed
from tdt_tui.errors import ConfigError, OutputError
from tdt_tui.kafka import client_settings
from tdt_tui.network import TIMEOUT, explain, is_url, new_session
from tdt_tui.outputs.notify.notices import Message, message_of
from tdt_tui.outputs.notify.timetable import Timetable

_TEST = Message("tdt: test message", "Alerts from tdt will arrive here.")


class Destination(ABC):
    """A failure to deliver raises OutputError."""

    most = 1  # Alerts in one delivery.
    spacing = 0.0  # The least time between deliveries.
    levels: tuple[Level, ...] = LEVELS
    timetable: Timetable | None = None  # With none, it gets every alert at once and in order.
    quotes = False

    def __init__(self, name: str, identity: str) -> None:
        self.name = name
        self.key = hashlib.sha256(identity.encode()).hexdigest()[:8]  # For the store, which must hold no address.

    @abstractmethod
    def send(self, notices: Sequence[str]) -> None: ...

    def tell(self, message: Message) -> None:  # noqa: B027
        """Pass on word of the monitor itself, if people read this destination."""

    def test(self) -> None:
        self.tell(_TEST)


class AppriseUrl(Destination):
    most = 1000

    def __init__(self, written: str, number: str, spacing: float) -> None:
        logging.getLogger("apprise").propagate = False  # It logs addresses, and headers made from them.
        service = apprise.Apprise.instantiate(address(written, "notify.apprise"))
        if not service:
            raise ConfigError(f"notify.apprise: Apprise does not understand URL {number}; see its documentation")
        super().__init__(f"apprise {number} ({service.service_name})", written)
        self.spacing, self._apprise = spacing, apprise.Apprise(service)

    def send(self, notices: Sequence[str]) -> None:
        self.tell(message_of(notices))

    def tell(self, message: Message) -> None:
        with self._apprise.notify(message.body, message.title, body_format="text") as result:
            if not result:
                said = [entry.message for entry in result.logs() if entry.level in ("WARNING", "ERROR")]
                raise OutputError(scrubbed(said[0])[:200] if said else "it was not accepted")


class Webhook(Destination):
    spacing = 0.1

    def __init__(self, written: str, number: str) -> None:
        super().__init__(f"webhook {number}", f"webhook {written}")
        self._url = address(written, "notify.webhooks")
        if not is_url(self._url):
            raise ConfigError(f"notify.webhooks: URL {number} must begin with https:// or http:// and name a host")

    def send(self, notices: Sequence[str]) -> None:
        self._post(msgspec.json.decode(notices[0]), message_of(notices))

    def test(self) -> None:
        self._post({"id": f"test-{os.urandom(4).hex()}", "kind": "test"}, _TEST)

    def _post(self, fields: dict[str, Any], message: Message) -> None:
        body, headers = fields | {"text": "\n".join(message)}, {"Idempotency-Key": fields["id"]}
        try:
            with new_session(self._url) as session:
                status = session.post(self._url, json=body, headers=headers, timeout=TIMEOUT, stream=True).status_code
        except requests.RequestException as error:
            raise OutputError(explain(error)) from None
        if not 200 <= status < 300:
            raise OutputError(f"it answered {status}")


class KafkaTopic(Destination):
    most = 100

    def __init__(self, brokers: str, topic: str) -> None:
        super().__init__(f"Kafka topic {topic}", f"kafka {topic}")
        self._topic = topic
        self._producer: Any = None
        self._settings = client_settings(brokers) | {"message.timeout.ms": int(TIMEOUT * 1000)}

    def send(self, notices: Sequence[str]) -> None:
        errors: list[Any] = []
        try:
            if self._producer is None:
                self._producer = Producer(self._settings | {"enable.idempotence": True})
            for notice in notices:
                key = msgspec.json.decode(notice)["id"]
                self._producer.produce(self._topic, notice, key, on_delivery=lambda error, _: errors.append(error))
            self._producer.flush()
        except KafkaException as exception:
            errors.append(exception.args[0])
        if error := next(filter(None, errors), None):
            self._producer = None
            raise OutputError(scrubbed(error.str()))


class Printer(Destination):
    """Standard output, a line for each alert."""

    def __init__(self) -> None:
        super().__init__("standard output", "-")
        self.is_closed = False

    def send(self, notices: Sequence[str]) -> None:
        line = f"{notices[0]}\n".encode()
        try:
            while line:  # Unbuffered, so that a line is out before it counts as delivered.
                line = line[os.write(sys.stdout.fileno(), line) :]
        except OSError as error:
            self.is_closed = isinstance(error, BrokenPipeError)
            raise OutputError(str(error.strerror)) from None


def configured(settings: NotifySettings) -> list[Destination]:
    """A URL that is listed for several levels is one destination."""
    spacing, timetable = seconds(settings.spacing) or 0, Timetable(settings)
    tables: list[tuple[str, Addressees, tuple[Level, ...]]] = [("", settings, LEVELS)]
    tables += [(f" for {level}", getattr(settings, level), (level,)) for level in LEVELS]
    made: dict[tuple[bool, str], Destination] = {}
    for purpose, table, levels in tables:
        for is_apprise, urls in ((True, table.apprise), (False, table.webhooks)):
            for number, url in enumerate(dict.fromkeys(urls), 1):
                if (known := made.get((is_apprise, url))) is None:
                    name = f"{number}{purpose}"
                    known = made[is_apprise, url] = AppriseUrl(url, name, spacing) if is_apprise else Webhook(url, name)
                    known.levels, known.timetable, known.quotes = (), timetable, settings.quote
                known.levels = tuple(level for level in LEVELS if level in (*known.levels, *levels))
    return list(made.values())
