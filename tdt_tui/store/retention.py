"""Take posts out of the log for good. Only what a checkpoint covers may go: a restart replays the rest."""

import time

from tdt_tui.store.log import DELETE_TAKEN_DOWN, Log

_SLICE_ROWS = 20_000  # For one transaction, so that the journal stays small.
_HEADROOM = 0.1  # The share of the size limit that is left free, and may be filled before the next trim.
# An operator's commands stay, since an engine that is rebuilt from the log needs them.
_EXPIRES = "(id IS NOT NULL OR json_extract(entry, '$.type') IN ('tick', 'gap', 'removal', 'takedown'))"


class Retention:
    def __init__(self, log: Log, keep: float, most_bytes: int) -> None:
        self._log, self.keep, self.most_bytes = log, keep, most_bytes
        self.headroom = _HEADROOM * most_bytes

    def cutoff(self, next_trim: float) -> int:
        """The last row that must go now, if none is to outstay its time before a trim in so many seconds; or 0."""
        value = self._log.value
        first, last = value(f"SELECT min(serial) FROM log WHERE {_EXPIRES}"), self._log.last_serial()
        if first is None:
            return 0
        since = time.time() - self.keep + next_trim
        fresh = value("SELECT min(serial) FROM log WHERE serial >= ? AND received >= ?", first, since) or last + 1
        used = value(
            """SELECT (page_count - freelist_count) * page_size - (SELECT total(length(engine)) FROM checkpoints)
            FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
        )
        excess = max(1 - (self.most_bytes - self.headroom) / used, 0)
        cutoff: int = max(fresh, first + round(excess * (last - first))) - 1
        return cutoff if cutoff >= first else 0

    def trim(self, cutoff: int) -> None:
        """Drop the rows up to `cutoff`, and leave only the id of each deleted post."""
        database = self._log.database
        while first := self._log.value(f"SELECT min(serial) FROM log WHERE serial <= ? AND {_EXPIRES}", cutoff):
            with database.transaction() as connection:
                end = min(first + _SLICE_ROWS, cutoff)
                connection.execute(f"DELETE FROM log WHERE serial <= ? AND {_EXPIRES}", [end])
        with database.transaction() as connection:
            if connection.execute("SELECT count(*) FROM takedowns").fetchall()[0][0]:
                connection.execute(DELETE_TAKEN_DOWN)
                connection.execute("DELETE FROM takedowns")
            connection.execute("UPDATE log SET entry = NULL WHERE deleted AND entry IS NOT NULL")
        with database.transaction() as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()  # The journal has the old text too.
