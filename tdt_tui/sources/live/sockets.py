"""WebSockets, with each way of failing turned into an outage or a refusal."""

import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast
from urllib.parse import urlsplit

from websockets.exceptions import ConnectionClosed, InvalidStatus, InvalidURI, WebSocketException
from websockets.frames import DATA_OPCODES, CloseCode, Frame
from websockets.protocol import Event
from websockets.sync.client import ClientConnection, connect

from tdt_tui.network import TIMEOUT, explain, is_loopback
from tdt_tui.sources.live.source import HTTP, RATE, OutageError, SourceError

_POLL_SECONDS = 0.05  # How soon a quiet read notices that it should stop.
FRAME_BYTES = 8 << 20  # A larger frame ends the connection. A merely large one is skipped by the source.
_WAITING_BYTES = 1 << 20


class StatusError(OutageError):
    """The server answered with an HTTP status in place of the stream."""

    def __init__(self, url: str, status: int) -> None:
        super().__init__(f"{urlsplit(url).hostname} answered {status}", RATE if status == 429 else HTTP)
        self.status = status


class OversizedError(OutageError):
    pass


class Socket(ClientConnection):
    """Hands over messages in bulk. The library's own queue, taken one at a time, costs as much as decoding them."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._messages: deque[bytes] = deque()
        self._fragments: list[bytes] = []
        self._received = self._taken = 0  # Bytes.
        self._is_abandoned = False
        super().__init__(*args, **kwargs)

    def handshake(self, *args: Any, **kwargs: Any) -> None:
        try:
            super().handshake(*args, **kwargs)
        except InvalidStatus as error:  # Left to itself, the library would follow a redirect to any host.
            raise _DeclinedError(error.response.status_code) from None

    def process_event(self, event: Event) -> None:
        """Called on the library's thread, which reads nothing more while this waits."""
        if not isinstance(event, Frame) or event.opcode not in DATA_OPCODES:
            super().process_event(event)
            return
        self._fragments.append(bytes(event.data))
        if event.fin:
            message, self._fragments = b"".join(self._fragments), []
            self._received += len(message) + 1
            self._messages.append(message)
            while self._received - self._taken > _WAITING_BYTES and not self._is_abandoned:
                time.sleep(_POLL_SECONDS / 10)

    def take(self) -> list[bytes]:
        """What has arrived, after a short wait if that is nothing."""
        if not self._messages:
            try:
                self.recv(_POLL_SECONDS)
            except TimeoutError:
                pass
            except ConnectionClosed:
                if not self._messages:
                    raise
        messages = [self._messages.popleft() for _ in range(len(self._messages))]
        self._taken += sum(map(len, messages)) + len(messages)
        return messages

    def close(self, *args: Any, **kwargs: Any) -> None:
        self._is_abandoned = True
        super().close(*args, **kwargs)


class _DeclinedError(Exception):
    pass


def as_websocket(url: str) -> str:
    return "ws" + url.removeprefix("http") if url.startswith("http") else url


@contextmanager
def opened(url: str, headers: Mapping[str, str] | None = None) -> Iterator[Socket]:
    try:
        with connect(
            url,
            additional_headers=headers,
            proxy=None if is_loopback(url) else True,
            open_timeout=TIMEOUT,
            close_timeout=_POLL_SECONDS,
            ping_interval=None,
            max_size=FRAME_BYTES,
            create_connection=Socket,
        ) as connection:
            yield cast(Socket, connection)
    except _DeclinedError as declined:
        raise StatusError(url, declined.args[0]) from None
    except InvalidURI as error:
        raise SourceError(f"not a WebSocket address: {error.msg}") from None
    except ConnectionClosed as closed:
        if closed.sent and closed.sent.code == CloseCode.MESSAGE_TOO_BIG:
            raise OversizedError(f"a frame was larger than {FRAME_BYTES >> 20} MiB") from None
        raise OutageError("the server closed the connection" if closed.rcvd else "the connection was lost") from None
    except (OSError, WebSocketException) as error:
        raise OutageError(f"{urlsplit(url).hostname}: {explain(error)}") from None
