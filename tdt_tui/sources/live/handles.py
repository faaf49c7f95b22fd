"""Bluesky's events name an account by its DID. Handles are looked up only for those that get shown."""

import threading
from contextlib import suppress
from itertools import islice

import msgspec
import requests

from tdt_tui.network import TIMEOUT, new_session

PUBLIC_API = "https://public.api.bsky.app"
_PER_CALL = 25
_MOST_WANTED = 500
_MOST_KNOWN = 20_000
_PAUSE, _PAUSE_AFTER_FAILURE = 0.5, 30.0


class _Profile(msgspec.Struct):
    did: str
    handle: str


class _Profiles(msgspec.Struct):
    profiles: list[_Profile]


class Handles:
    def __init__(self, url: str) -> None:
        self._url = f"{url.rstrip('/')}/xrpc/app.bsky.actor.getProfiles"
        self._known: dict[str, str] = {}
        self._wanted: dict[str, None] = {}
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None

    def name_of(self, did: str) -> str:
        """The handle, or the DID until it has been found."""
        with self._lock:
            if did in self._known or not did.startswith("did:"):
                return self._known.get(did, did)
            self._wanted[did] = None
            if len(self._wanted) > _MOST_WANTED:
                del self._wanted[next(iter(self._wanted))]
            if not self._thread:
                self._thread = threading.Thread(target=self._look_up, name="handles", daemon=True)
                self._thread.start()
        return did

    def stop(self) -> None:
        self._stopping.set()

    def _look_up(self) -> None:
        pause = _PAUSE
        with new_session(self._url) as session:
            while not self._stopping.wait(pause):
                with self._lock:
                    dids = list(islice(reversed(self._wanted), _PER_CALL))  # The latest are those on screen.
                pause = _PAUSE_AFTER_FAILURE
                with suppress(requests.RequestException, msgspec.DecodeError):
                    self._remember(dids, self._fetch(session, dids) if dids else {})
                    pause = _PAUSE

    def _fetch(self, session: requests.Session, dids: list[str]) -> dict[str, str]:
        response = session.get(self._url, params={"actors": dids}, timeout=TIMEOUT)
        if response.status_code == 400:  # One of them is malformed, and asking again would hold up the rest.
            return {}
        profiles = msgspec.json.decode(response.content, type=_Profiles).profiles
        return {profile.did: profile.handle for profile in profiles if profile.handle != "handle.invalid"}

    def _remember(self, dids: list[str], handles: dict[str, str]) -> None:
        with self._lock:
            for did in dids:
                self._known[did] = handles.get(did, did)
                self._wanted.pop(did, None)
            if len(self._known) > _MOST_KNOWN:
                self._known = dict(islice(self._known.items(), _MOST_KNOWN // 2, None))
