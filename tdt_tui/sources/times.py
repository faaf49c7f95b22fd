"""Times, however they are spelt."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
lazy from zoneinfo import ZoneInfo

lazy from dateutil import parser

from tdt_tui.errors import ConfigError, InputError
from tdt_tui.posts import EPOCH
from tdt_tui.sources.problems import excerpt
from tdt_tui.sources.values import MISSING

YEARS = range(1971, 2200)  # Outside them, a time is some program's placeholder for none.
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SPREADSHEET_DAYS = range(30_000, 80_000)
_SNOWFLAKE_EPOCH_MS = 1_288_834_974_657
_SNOWFLAKES = range(10**14, 2**63)
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# Only names with one usual meaning: CST, IST and AST each have several.
_ZONE_HOURS = {
    **{"UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9},
    **{"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AEST": 10, "AEDT": 11},
}
_KNOWN_ZONE = re.compile(rf"(?<![A-Za-z])({'|'.join(_ZONE_HOURS)})\b([+-])?")
_LONG_ZONE = re.compile(r"(?: [A-Z][A-Za-z.]+)+ Time$")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?|\d[.,]\d{6,}[eE]\+?\d\d?")  # A shorter mantissa has lost the time.
_TWITTER_TIME = re.compile(r"\w{3} (\w{3}) (\d\d) ([\d:]{8}) ([+-]\d{4}) (\d{4})")
_NUMERIC_DATE = re.compile(
    r"(?P<before>[A-Za-z]+,? |\d\d?:[\d:]+(?: ?[AP]M)?,? )?"
    r"(?P<date>(?P<first>\d\d?)(?P<mark>[./-]) ?(?P<second>\d\d?)(?P=mark) ?(?P<third>\d{4}|\d\d))\b"
)
_CLOCK_LAST = re.compile(r"([^:]{5,}?\d)[ ,T·]+(\d\d?)[:.](\d\d)(?:[:.](\d\d))? ?(?:([AP])M)? ?([+-]\d{4})?")
_ORDER_IS_PLAIN = re.compile(rf"^\d{{4}}\b|{_MONTHS}", re.IGNORECASE)
_LONGEST = 80


class UnknownZoneError(ValueError):
    """A time names a zone whose offset cannot be told from the name."""


def find_zone(name: str) -> tzinfo:
    if name.upper() == "UTC":
        return UTC
    try:
        return datetime.strptime(name, "%z").tzinfo or UTC if name.startswith(("+", "-")) else ZoneInfo(name)
    except ValueError, KeyError, OSError:
        raise ConfigError(f"unknown time zone {name!r}; give one like Europe/London or +05:30") from None


def parse_time(text: str, zone: tzinfo = UTC, order: str = "") -> datetime:
    """A time in UTC. `zone` is for a time that names none, and `order` for a date like 03/04/21."""
    try:
        time = _parse(text.strip(), order, zone is not UTC)
        if time.year in YEARS:
            return (time if time.tzinfo else time.replace(tzinfo=zone)).astimezone(UTC)
    except UnknownZoneError:
        raise UnknownZoneError(f"the zone in {excerpt(text)} is unclear; give --time-zone") from None
    except ValueError, ArithmeticError:
        pass
    raise ValueError(f"{excerpt(text)} is not a time" if text else "no time")


def tweet_time(text: str, post_id: str, zone: tzinfo = UTC, order: str = "") -> datetime:
    """Like `parse_time`, but a missing time or unclear zone is made up for by a snowflake id."""
    try:
        return parse_time(text, zone, order)
    except ValueError as error:
        is_snowflake = len(post_id) < 20 and post_id.isdecimal() and int(post_id) in _SNOWFLAKES
        if not is_snowflake or not (text.strip() in MISSING or isinstance(error, UnknownZoneError)):
            raise
    return EPOCH + timedelta(milliseconds=(int(post_id) >> 22) + _SNOWFLAKE_EPOCH_MS)


def _parse(text: str, order: str, zone_given: bool) -> datetime:
    """Rewrite the usual spellings as ISO 8601, and leave the rest to dateutil, which is fifty times slower."""
    if not 0 < len(text) <= _LONGEST:
        raise ValueError
    if parts := _TWITTER_TIME.fullmatch(text):
        month = _MONTHS.index(parts[1].lower()) // 4 + 1
        return datetime.fromisoformat(f"{parts[5]}-{month:02}-{parts[2]}T{parts[3]}{parts[4]}")
    if _NUMBER.fullmatch(text):
        if time := _from_number(float(text.replace(",", "."))):
            return time
        if len(text) not in (8, 12, 14) or not text.isdigit():  # 20210314, with or without a clock.
            raise ValueError
        text = f"{text[:8]}T{text[8:] or '00'}"
    if text[4:5] == "-" and "." not in text[:17]:
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    if _KNOWN_ZONE.search(text):
        return _parse(_KNOWN_ZONE.sub(lambda zone: zone[2] or f"{_ZONE_HOURS[zone[1]]:+03}00", text), order, zone_given)
    if parts := _CLOCK_LAST.fullmatch(text):
        day, hour, minute, second, half, offset = parts.groups("")
        hours = int(hour) % 12 + 12 * (half == "P") if half else int(hour)
        return datetime.fromisoformat(f"{_day(day, order)}T{hours:02}:{minute}:{second or '00'}{offset}")
    if order and (date := _NUMERIC_DATE.match(text)):
        text = f"{_iso_date(date, order)} {date['before'] or ''}{text[date.end() :]}".strip()
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    return _parse_words(text, zone_given)


def _from_number(number: float) -> datetime | None:
    if int(number) in _SPREADSHEET_DAYS:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 10**3, 10**6, 10**9):
        if 3e8 < number / per_second < 4e9:
            return EPOCH + timedelta(microseconds=number * (10**6 / per_second))
    return None


@lru_cache(maxsize=1024)
def _day(text: str, order: str) -> str:
    """Many rows share a day, so however it is spelt it is read only once."""
    return _parse(text, order, False).date().isoformat()


def _parse_words(text: str, zone_given: bool) -> datetime:
    def named_zone(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        if name and not zone_given:
            raise UnknownZoneError
        return None

    if not _ORDER_IS_PLAIN.search(text):  # dateutil would guess.
        raise ValueError
    text = _LONG_ZONE.sub(" LOCAL", re.sub(r"\(.*\)$|·", " ", text))
    # dateutil fills in what is missing from `default`: year 1 is then refused by the caller.
    time: datetime = parser.parse(text, default=datetime.min, tzinfos=named_zone)
    return time


def _iso_date(date: re.Match[str], order: str) -> str:
    parts = dict(zip(order, date.group("first", "second", "third"), strict=True))
    year = int(parts["y"])
    if len(parts["y"]) == 1:
        raise ValueError
    return datetime(year if year > 99 else 2000 + year, int(parts["m"]), int(parts["d"])).date().isoformat()


class DateOrder:
    """Settles the order of day, month and year from every date in a column."""

    def __init__(self, setting: str, file_name: str) -> None:
        self._given = setting != "auto"
        self._file_name = file_name
        self._possible = [setting] if self._given else ["dmy", "mdy", "ymd"]
        self._seen: dict[str, dict[str, str]] = {}  # Each spelling of a date, with its meaning in each order.
        self._evidence = ""
        self.doubt = ""  # A date that still has two meanings.

    @property
    def order(self) -> str:
        return self._possible[0]

    def learn(self, times: Iterable[str]) -> None:
        if self._given:
            return
        for date in filter(None, map(_NUMERIC_DATE.match, map(str.strip, times))):
            if date["date"] not in self._seen:
                self._narrow(date)
        unclear = (text for text, dates in self._seen.items() if len({dates.get(o) for o in self._possible}) > 1)
        self.doubt = next(unclear, "") if len(self._possible) > 1 else ""

    def _narrow(self, date: re.Match[str]) -> None:
        meanings = self._seen[date["date"]] = {}
        for order in ("dmy", "mdy", "ymd"):
            with suppress(ValueError):
                meanings[order] = _iso_date(date, order)
        possible = [order for order in self._possible if order in meanings]
        if meanings and not possible:
            dates = f"{self._evidence!r} and {date['date']!r}"
            raise InputError(f"{self._file_name}: the dates {dates} order day and month differently; give --date-order")
        if possible and possible != self._possible:
            self._possible, self._evidence = possible, date["date"]

    def check(self) -> None:
        if self.doubt:
            options = " or ".join(f"--date-order {order}" for order in self._possible)
            raise InputError(f"{self._file_name}: dates like {self.doubt!r} are ambiguous; give {options}")
