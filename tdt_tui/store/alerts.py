"""Every alert that a monitor has raised, and the destinations that each has yet to reach."""

import sqlite3
from collections.abc import Sequence

from tdt_tui.store.database import Database

_SCHEMA = """
CREATE TABLE IF NOT EXISTS alerts (serial INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, alert TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS outbox (
    destination TEXT NOT NULL, alert INTEGER NOT NULL REFERENCES alerts, PRIMARY KEY (destination, alert)
) WITHOUT ROWID;
"""


class StoredAlerts:
    """An outbox that outlasts the process."""

    def __init__(self, database: Database) -> None:
        self._database = database
        with database.transaction() as connection:
            connection.executescript(f"BEGIN; {_SCHEMA} COMMIT")

    @staticmethod
    def add(connection: sqlite3.Connection, alert_id: str, notice: str, destinations: Sequence[str]) -> None:
        """Within the transaction that stores the posts behind the alert, so that neither is kept without the other."""
        added = connection.execute("INSERT OR IGNORE INTO alerts (id, alert) VALUES (?, ?)", [alert_id, notice])
        if added.rowcount:
            connection.executemany("INSERT INTO outbox VALUES (?, ?)", [(key, added.lastrowid) for key in destinations])

    def waiting(self, destination: str, after: int, most: int) -> list[tuple[int, str]]:
        with self._database.transaction() as connection:
            return connection.execute(
                """SELECT serial, alerts.alert FROM outbox JOIN alerts ON serial = outbox.alert
                WHERE destination = ? AND outbox.alert > ? ORDER BY outbox.alert LIMIT ?""",
                [destination, after, most],
            ).fetchall()

    def delivered(self, destination: str, serial: int) -> None:
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM outbox WHERE destination = ? AND alert <= ?", [destination, serial])
