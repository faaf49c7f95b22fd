"""Times, however they are spelt."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache

from tdt_tui.errors import ConfigError, InputError
from tdt_tui.sources.problems import excerpt
from tdt_tui.sources.values import MISSING

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
YEARS = range(1971, 2200)  # Outside them, a time is some program's placeholder for none.
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SPREADSHEET_DAYS = range(30_000, 80_000)
_SNOWFLAKE_EPOCH_MS = 1_288_834_974_657
_SNOWFLAKES = range(10**14, 2**63)
_MONTHS = {name: f"{n:02}" for n, name in enumerate("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(), 1)}  # noqa: SIM905
# Only names with one meaning: CST, IST and AST each have several.
_ZONE_HOURS = {
    **{"UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3},
    **{"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "JST": 9, "AEST": 10, "AEDT": 11},
}
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?|\d[.,]\d{6,}[eE]\+?\d\d?")  # A shorter mantissa has lost the time.
_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?![\d:])")
_DOTTED_CLOCK = re.compile(r"(?<=[ T])(\d{1,2})\.(\d\d)(?:\.(\d\d))?(?![\d.])")
_NOISE = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\(.*\)$|·")
_LONG_ZONE = re.compile(r"(?: [A-Z][A-Za-z.]+)+ Time$")
_LONGEST = 80


class UnknownZoneError(ValueError):
    """A time names a zone whose offset cannot be told from the name."""


def find_zone(name: str) -> tzinfo:
    if name.upper() == "UTC":
        return UTC
    from zoneinfo import ZoneInfo

    try:
        return datetime.strptime(name, "%z").tzinfo or UTC if name.startswith(("+", "-")) else ZoneInfo(name)
    except (ValueError, KeyError, OSError):
        raise ConfigError(f"unknown time zone {name!r}; give one like Europe/London or +05:30") from None


def parse_time(text: str, zone: tzinfo = UTC, order: str = "") -> datetime:
    """A time in UTC. `zone` is for a time that names none, and `order` for a date like 03/04/21."""
    try:
        time = _parse(text.strip(), order, zone is not UTC)
        if time.year in YEARS:
            return (time if time.tzinfo else time.replace(tzinfo=zone)).astimezone(UTC)
    except UnknownZoneError:
        raise UnknownZoneError(f"the zone in {excerpt(text)} is unclear; give --time-zone") from None
    except (ValueError, ArithmeticError):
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
    if not 0 < len(text) <= _LONGEST:
        raise ValueError
    if len(text) == 30 and (month := _MONTHS.get(text[4:7])) and text[20] in "+-":  # Twitter's own spelling.
        text = f"{text[26:]}-{month}-{text[8:10]}T{text[11:19]}{text[20:25]}"
    elif _NUMBER.fullmatch(text):
        if time := _from_number(float(text.replace(",", "."))):
            return time
        if len(text) not in (8, 12, 14) or not text.isdigit():  # 20210314, with or without a clock.
            raise ValueError
        text = f"{text[:8]}T{text[8:] or '00'}"
    else:
        if order and (date := _NUMERIC_DATE.search(text)):
            text = f"{_iso_date(date, order)} {text[: date.start()]}{text[date.end() :]}".strip()
        if "." in text and ":" not in text[:16]:
            text = _DOTTED_CLOCK.sub(lambda clock: f"{clock[1]:0>2}:{clock[2]}:{clock[3] or '00'}", text)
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
def _parse_words(text: str, zone_given: bool) -> datetime:
    from dateutil import parser

    def named_zone(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        if name in _ZONE_HOURS:
            return timezone(timedelta(hours=_ZONE_HOURS[name]))
        if name and not zone_given:
            raise UnknownZoneError
        return None

    if _NUMERIC_DATE.search(text):  # dateutil would guess its order.
        raise ValueError
    text = _LONG_ZONE.sub(" LOCAL", _NOISE.sub(" ", text))
    # dateutil fills in what is missing from `default`: year 1 is then refused by the caller.
    return parser.parse(text, default=datetime.min, tzinfos=named_zone)


def _iso_date(date: re.Match[str], order: str) -> str:
    parts = dict(zip(order, date.group(1, 3, 4), strict=True))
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
        for date in filter(None, map(_NUMERIC_DATE.search, times)):
            if date[0] not in self._seen:
                self._narrow(date)
        unclear = (text for text, dates in self._seen.items() if len({dates.get(o) for o in self._possible}) > 1)
        self.doubt = next(unclear, "") if len(self._possible) > 1 else ""

    def _narrow(self, date: re.Match[str]) -> None:
        meanings = self._seen[date[0]] = {}
        for order in ("dmy", "mdy", "ymd"):
            with suppress(ValueError):
                meanings[order] = _iso_date(date, order)
        possible = [order for order in self._possible if order in meanings]
        if meanings and not possible:
            dates = f"{self._evidence!r} and {date[0]!r}"
            raise InputError(f"{self._file_name}: the dates {dates} order day and month differently; give --date-order")
        if possible and possible != self._possible:
            self._possible, self._evidence = possible, date[0]

    def check(self) -> None:
        if self.doubt:
            options = " or ".join(f"--date-order {order}" for order in self._possible)
            raise InputError(f"{self._file_name}: dates like {self.doubt!r} are ambiguous; give {options}")
