"""WebSockets, with each way of failing turned into an outage or a refusal."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.frames import CloseCode
from websockets.sync.client import ClientConnection, connect

from tdt_tui.network import TIMEOUT, explain, is_loopback
from tdt_tui.sources.live.source import HTTP, RATE, OutageError

POLL_SECONDS = 0.05  # How soon a quiet read notices that it should stop.
FRAME_BYTES = 8 << 20  # A larger frame ends the connection. A merely large one is skipped by the source.
_QUEUED_FRAMES = 1024


class StatusError(OutageError):
    """The server answered with an HTTP status in place of the stream."""

    def __init__(self, url: str, status: int) -> None:
        super().__init__(f"{urlsplit(url).hostname} answered {status}", RATE if status == 429 else HTTP)
        self.status = status


class OversizedError(OutageError):
    pass


class _Connection(ClientConnection):
    def handshake(self, *args: Any, **kwargs: Any) -> None:
        try:
            super().handshake(*args, **kwargs)
        except InvalidStatus as error:  # Left to itself, the library would follow a redirect to any host.
            raise _DeclinedError(error.response.status_code) from None


class _DeclinedError(Exception):
    pass


def as_websocket(url: str) -> str:
    return "ws" + url.removeprefix("http") if url.startswith("http") else url


@contextmanager
def opened(url: str, headers: Mapping[str, str] | None = None) -> Iterator[ClientConnection]:
    try:
        with connect(
            url,
            additional_headers=headers,
            proxy=None if is_loopback(url) else True,
            open_timeout=TIMEOUT,
            close_timeout=POLL_SECONDS,
            ping_interval=None,
            max_size=FRAME_BYTES,
            max_queue=_QUEUED_FRAMES,
            create_connection=_Connection,
        ) as connection:
            yield connection
    except _DeclinedError as declined:
        raise StatusError(url, declined.args[0]) from None
    except ConnectionClosed as closed:
        if closed.sent and closed.sent.code == CloseCode.MESSAGE_TOO_BIG:
            raise OversizedError(f"a frame was larger than {FRAME_BYTES >> 20} MiB") from None
        raise OutageError("the server closed the connection" if closed.rcvd else "the connection was lost") from None
    except (OSError, WebSocketException) as error:
        raise OutageError(f"{urlsplit(url).hostname}: {explain(error)}") from None


def next_frame(connection: ClientConnection) -> bytes | None:
    try:
        return connection.recv(POLL_SECONDS, decode=False)
    except TimeoutError:
        return None
