"""HTTP that goes only where it is sent."""

from urllib.parse import urlsplit

import requests

TIMEOUT = 15.0


def is_url(text: str, schemes: tuple[str, ...] = ("http", "https")) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in schemes and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def is_loopback(url: str) -> bool:
    """Whether the URL is on this machine, where a proxy could not reach it."""
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def new_session(url: str) -> requests.Session:
    """A session for that URL, which follows no redirect."""
    session = requests.Session()
    session.trust_env = not is_loopback(url)
    session.get_redirect_target = lambda resp: None  # type: ignore[method-assign]
    return session


def explain(error: BaseException) -> str:
    """The cause of a network error, without the address, which may hold a secret."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    if isinstance(error, TimeoutError):
        return "timed out"
    return error.strerror if isinstance(error, OSError) and error.strerror else "the connection was lost"
