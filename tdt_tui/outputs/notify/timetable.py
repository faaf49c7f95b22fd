"""When alerts of each level may be sent, by the wall clock."""

from datetime import datetime, time, timedelta

from tdt_tui.config import Level, NotifySettings
from tdt_tui.sources.times import find_zone


class Timetable:
    def __init__(self, settings: NotifySettings) -> None:
        self._settings, self._zone = settings, find_zone(settings.time_zone)

    def is_due(self, level: Level, raised: datetime, now: datetime) -> bool:
        """It depends on the two times alone, so a restart changes nothing."""
        now = now.astimezone(self._zone)
        if level == "digest":
            if not self._settings.digest.at:
                return True
            today = datetime.combine(now.date(), time.fromisoformat(self._settings.digest.at), self._zone)
            return raised <= (today if today <= now else today - timedelta(days=1))
        if not (hours := (self._settings.page if level == "page" else self._settings.desk).quiet_hours):
            return True
        start, end = map(time.fromisoformat, hours.split("-"))
        return not (start <= now.time() < end if start <= end else not end <= now.time() < start)
