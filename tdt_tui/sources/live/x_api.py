"""tweepy's clients, with time limits, no retries of their own, and advice for each way that X says no."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import requests
import tweepy
from requests.adapters import HTTPAdapter

from tdt_tui.durations import MINUTE
from tdt_tui.network import TIMEOUT, explain, new_session
from tdt_tui.sources.live.source import HTTP, RATE, RECORD_BYTES, Backoff, OutageError, SourceError
from tdt_tui.sources.values import Record

API_URL = "https://api.x.com"
TOKEN_VARIABLE = "X_BEARER_TOKEN"
FIELDS = {
    "tweet_fields": "created_at,lang,referenced_tweets,entities,note_tweet",
    "expansions": "author_id,referenced_tweets.id,referenced_tweets.id.author_id",
    "user_fields": "public_metrics",
}
_UNTIL_PAID = Backoff(15 * MINUTE, 15 * MINUTE)  # A refused call is free.
_RATE_WINDOW = 15 * MINUTE


class _Rerouter(HTTPAdapter):
    """tweepy's host is a literal, and its REST calls would wait for ever."""

    def __init__(self, url: str, silence: float) -> None:
        super().__init__()
        self._url, self._silence = url.rstrip("/"), silence

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:  # type: ignore[override]
        request.url = self._url + request.path_url
        options["timeout"] = TIMEOUT, self._silence
        return super().send(request, **options)


def routed(client: Any, url: str, silence: float) -> Any:
    client.session = new_session(url)
    client.session.mount("https://", _Rerouter(url, silence))
    client.session.hooks["response"].append(_check)
    return client


@contextmanager
def calling() -> Iterator[None]:
    """Around REST calls, and the reading of their answers."""
    try:
        yield
    except ValueError, LookupError, TypeError, AttributeError:
        raise OutageError("X gave an answer that could not be read", HTTP) from None
    except requests.RequestException as error:
        raise OutageError(explain(error)) from None


class Stream(tweepy.StreamingClient):  # type: ignore[misc]
    """One connection to the filtered stream."""

    def __init__(self, token: str, on_open: Callable[[], None], on_line: Callable[[bytes], None]) -> None:
        super().__init__(token)
        self._on_open, self._on_line = on_open, on_line
        self._response: requests.Response | None = None
        self._ending: Exception | None = None

    def run(self) -> None:
        """Hand over each line, and an empty one for each keep-alive, until told to disconnect."""
        self.session.hooks["response"].append(self._adopt)
        self.filter(**FIELDS)
        if self._ending:
            raise self._ending

    def interrupt(self) -> None:
        self.disconnect()
        if self._response is not None:
            with suppress(OSError, ValueError, RuntimeError):
                self._response.raw.shutdown()

    def on_connect(self) -> None:
        self._on_open()

    def on_data(self, raw_data: bytes) -> None:
        self._on_line(raw_data)

    def on_keep_alive(self) -> None:
        self._on_line(b"")

    def on_closed(self, response: requests.Response) -> None:
        pass

    def on_connection_error(self) -> None:
        raise OutageError("could not reach X")

    def on_exception(self, exception: Exception) -> None:
        self._ending = exception

    def _adopt(self, response: requests.Response, **_: Any) -> None:
        self._response = response
        response.iter_lines = lambda **_: _lines(response)  # type: ignore[method-assign,assignment]


def _lines(response: requests.Response) -> Iterator[bytes]:
    """Unlike requests' own, this holds only the start of an endless line, and ends so that tweepy cannot reconnect."""
    rest = b""
    try:
        for chunk in response.iter_content(1 << 16):
            *lines, rest = (rest + chunk).split(b"\n")
            rest = rest[: RECORD_BYTES + 2]
            yield from (line.removesuffix(b"\r") for line in lines)
    except requests.RequestException as error:
        raise OutageError(explain(error)) from None
    raise OutageError("the server closed the connection")


def _check(response: requests.Response, **_: Any) -> None:
    status = response.status_code
    if status == 200 or (status == 201 and response.request.method == "POST"):
        return
    problem: Record = {}
    with suppress(ValueError, TypeError):
        problem = dict(response.json())
    is_search = "/search/recent" in response.url
    if status == 401:
        raise SourceError(f"X refused the token (401); set {TOKEN_VARIABLE} to the app's current bearer token")
    if status == 402:
        raise OutageError("X says the account has no credit (402); add some in X's console", _UNTIL_PAID, True)
    if status == 403 and is_search:
        raise SourceError("this app may not search (403); check its plan and its project in X's console")
    if status == 403:
        raise SourceError("this app's plan has no filtered stream (403); use --poll to search instead")
    if status == 409:
        raise OutageError("X has no rules for the stream (409); they will be added again", HTTP)
    if status == 429:
        raise _too_many(problem, response.headers.get("x-rate-limit-reset", ""))
    if 400 <= status < 500 and status != 408:
        raise SourceError(f"X refused the request ({status}): {describe(problem)}")
    raise OutageError(f"X answered {status}", HTTP)


def _too_many(problem: Record, reset: str) -> OutageError:
    if problem.get("connection_issue") == "TooManyConnections":
        advice = "stop the other program that uses this token, or wait for X to notice that it has gone"
        return OutageError(f"the app's one connection is in use (429); {advice}", RATE, True)
    if problem.get("title") == "UsageCapExceeded" or str(problem.get("type")).endswith("/usage-capped"):
        advice = "it lifts with the next billing period, or a larger plan"
        return OutageError(f"the app's monthly cap is used up (429); {advice}", _UNTIL_PAID, True)
    wait = min(max(int(reset) - time.time(), 0) + 1, _RATE_WINDOW) if reset.isdecimal() else None
    return OutageError(
        "X's rate limit was reached (429); waiting for it to reset", Backoff(wait, wait) if wait else RATE
    )


def describe(problem: Record) -> str:
    """X's own words for an error."""
    errors = problem.get("errors")
    first = errors[0] if isinstance(errors, list) and errors and isinstance(errors[0], dict) else problem
    said = next((first[key] for key in ("details", "message", "detail", "title") if first.get(key)), "no reason given")
    return str(said)[:300]
