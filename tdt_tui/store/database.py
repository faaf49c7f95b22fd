"""Open the store."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from tdt_tui.errors import TdtError

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"tdt ")
_JOURNAL_PAGES = 8000  # Each emptying of the journal waits twice for the disk, so SQLite's 1,000 is too often.


class StoreError(TdtError):
    """The store cannot be read or written."""


def default_path(name: str = "store") -> Path:
    return platformdirs.user_data_path("tdt") / f"{name}.sqlite"


class Database:
    """One SQLite file, made on first use and readable by its owner alone. Any thread may use it."""

    def __init__(self, path: Path | None = None, read_only: bool = False) -> None:
        self.path = path or default_path()
        self._lock = threading.RLock()
        with self._reporting():
            if self.path.exists() and not self.path.is_file():
                raise StoreError(f"{self.path}: not a regular file; name a file for the store, such as tdt.sqlite")
            if not read_only:
                with suppress(FileExistsError):  # If that is a file, the next line says so more clearly.
                    self.path.parent.mkdir(mode=0o700, parents=True)
                os.close(os.open(self.path, os.O_RDONLY | os.O_CREAT, 0o600))
            uri = f"{self.path.resolve().as_uri()}?mode={'ro' if read_only else 'rw'}"
            self._connection = sqlite3.connect(uri, uri=True, check_same_thread=False)
        self._claim: sqlite3.Connection | None = None
        try:
            self._prepare()
        except StoreError:
            self.close()
            raise

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Commit what the block does, or none of it."""
        with self._lock, self._reporting(), self._connection:
            yield self._connection

    def claim(self) -> None:
        """Become the store's one monitor, until closed. Others may still read it, and make marks."""
        # SQLite's lock works on every system, and ends with the process however that ends.
        lock = Path(f"{self.path.resolve()}-lock")
        with self._reporting():
            lock.touch(0o600)
            claim = sqlite3.connect(lock, timeout=0, check_same_thread=False)
        try:
            claim.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error:
            claim.close()
            raise StoreError(f"{self.path}: another monitor is writing to it; stop that, or give --store") from None
        self._claim = claim
        with self.transaction() as connection:
            self.path.chmod(0o600)
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            connection.execute(f"PRAGMA wal_autocheckpoint = {_JOURNAL_PAGES}").fetchall()

    def close(self) -> None:
        with self._lock:
            if self._claim:
                with suppress(sqlite3.Error):  # At rest it is one file, which can be read from a read-only folder.
                    self._connection.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE")
            self._connection.close()
            if self._claim:
                self._claim.close()

    def _prepare(self) -> None:
        with self.transaction() as connection:
            owner, version, tables = connection.execute(
                "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
            ).fetchone()
            if not owner and not tables:
                connection.executescript(
                    f"BEGIN; PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT}; COMMIT"
                )
            elif owner != _APPLICATION_ID:
                raise StoreError(f"{self.path}: another program's database, not a tdt store; name a different file")
            elif version > FORMAT:
                raise StoreError(f"{self.path}: written by a newer tdt (format {version}); upgrade tdt to open it")
            connection.execute("PRAGMA secure_delete = ON")

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(f"{self.path}: {error.strerror}") from None
        except sqlite3.OperationalError as error:
            raise StoreError(f"{self.path}: {error}") from None
        except sqlite3.DatabaseError as error:
            raise StoreError(f"{self.path}: damaged, or not a tdt store ({error}); name a different file") from None
