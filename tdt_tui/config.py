"""Settings: their defaults and limits, and reading them from `config.toml`."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAliasType, get_args

import msgspec
from msgspec import Meta, field

from tdt_tui.durations import DAY, parse_duration
from tdt_tui.errors import ConfigError

DEFAULT_FILE = Path("config.toml")
_LONGEST = 366 * DAY

# Each description completes the sentence "... must be".
_DURATION = Meta(description='"auto" or a duration from 1s to 366d, such as "90s", "5m" or "24h"')
type Duration = Annotated[str, _DURATION]
_PERIOD = Meta(description='a duration from 1s to 366d, such as "90s", "5m" or "24h"')
type Period = Annotated[str, _PERIOD]
type Switch = Annotated[bool, Meta(description="true or false")]
type Column = Annotated[str, Meta(description='the name or number of a column, in quotes, or "" to find it')]
type Zone = Annotated[str, Meta(description='a zone such as "Europe/London" or an offset such as "-05:00"')]
type Share = Annotated[float, Meta(gt=0, lt=1, description="a number between 0 and 1")]


def seconds(duration: str) -> float | None:
    """The length of a Duration setting, or None for `auto`."""
    if duration == "auto":
        return None
    length = parse_duration(duration)
    if not 1 <= length <= _LONGEST:
        raise ValueError(f"out of range: {duration}")
    return length


class Section(msgspec.Struct, frozen=True, kw_only=True):
    """A table of `config.toml`."""


class InputSettings(Section, frozen=True):
    text_column: Column = ""
    time_column: Column = ""
    id_column: Column = ""
    author_column: Column = ""
    label_column: Column = ""
    date_order: Annotated[Literal["auto", "dmy", "mdy", "ymd"], Meta(description='"auto", "dmy", "mdy" or "ymd"')] = (
        "auto"
    )
    time_zone: Zone = "UTC"
    encoding: Annotated[str, Meta(description='"auto" or the name of an encoding, such as "cp1252"')] = "auto"


class StreamSettings(Section, frozen=True):
    window: Duration = "auto"


class TopicSettings(Section, frozen=True):
    threshold: Share = 0.107


class MajorSettings(Section, frozen=True):
    posts: Annotated[
        Annotated[int, Meta(ge=5, le=10_000_000)] | Literal["auto"],
        Meta(description='"auto" or a whole number from 5 to 10000000'),
    ] = "auto"
    span: Duration = "auto"


class AlertSettings(Section, frozen=True):
    probability: Share = 0.5
    model: Annotated[str, Meta(description='the path of a file from tdt train, or "" for the shipped model')] = ""
    learner: Annotated[
        Literal["predictor", "co-training", "ensemble"], Meta(description='"predictor", "co-training" or "ensemble"')
    ] = "predictor"


type Names = Annotated[
    tuple[Annotated[str, Meta(pattern=r"[^\s@]", max_length=100)], ...],
    Meta(max_length=1000, description='a list of up to 1000 words or names, such as ["acme", "acme rail"]'),
]

type Texts = Annotated[tuple[str, ...], Meta(max_length=10_000, description="a list of up to 10000 texts of posts")]


class ProfileSettings(Section, frozen=True):
    keywords: Names = ()
    accounts: Names = ()
    filter: Switch = False
    ambiguous: Names = ()
    relevant: Texts = ()
    irrelevant: Texts = ()


type Level = Literal["page", "desk", "digest"]
LEVELS: tuple[Level, ...] = get_args(Level.__value__)  # Most urgent first.


class WatchRule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A post must meet every condition that is set. Within a list, any one entry will do."""

    name: Annotated[str, Meta(max_length=100)] = ""
    words: Names = ()
    authors: Names = ()
    followers: Annotated[int, Meta(ge=0)] = 0
    kinds: tuple[Literal["original", "reply", "quote", "retweet"], ...] = ()
    outside: bool = False  # Neither by the profile's accounts nor a retweet of them.
    level: Level = "desk"

    def __post_init__(self) -> None:
        if not (self.words or self.authors or self.followers):
            raise ValueError("a rule needs words, authors or followers")


_RULES = Meta(
    max_length=100,
    description="up to 100 [[watch.rules]] tables of name, words, authors, followers, kinds, outside and level",
)


class WatchSettings(Section, frozen=True):
    rules: Annotated[tuple[WatchRule, ...], _RULES] = ()


class ThemeSettings(Section, frozen=True):
    most: Annotated[int, Meta(ge=1, le=64, description="a whole number from 1 to 64")] = 30
    posts: Annotated[int, Meta(ge=20, le=1_000_000, description="a whole number from 20 to 1000000")] = 200
    pull: Annotated[float, Meta(ge=0, le=10, description="a number from 0 to 10")] = 0.0025
    sparsity: Annotated[float, Meta(ge=0, le=1, description="a number from 0 to 1")] = 0.12


class DashboardSettings(Section, frozen=True):
    theme: Annotated[Literal["dark", "light", "terminal"], Meta(description='"dark", "light" or "terminal"')] = "dark"
    bell: Switch = False
    kept_posts: Annotated[int, Meta(ge=1000, le=10_000_000, description="a whole number from 1000 to 10000000")] = (
        250_000
    )


class LiveSettings(Section, frozen=True):
    keep: Duration = "auto"
    most_megabytes: Annotated[int, Meta(ge=1, le=10_000_000, description="a whole number from 1 to 10000000")] = 1000
    silence: Period = "45s"


class BlueskySettings(Section, frozen=True):
    profiles_url: Annotated[str, Meta(pattern="^(auto|off|https?://.+)$", description='"auto", "off" or a URL')] = (
        "auto"
    )


class XSettings(Section, frozen=True):
    daily_posts: Annotated[int, Meta(ge=1, le=10**9, description="a whole number from 1 to 1000000000")] = 1000
    poll_every: Period = "30s"
    follow_learnt: Switch = False


type Addresses = Annotated[tuple[str, ...], Meta(description='a list of URLs, such as ["${MY_URL}"]')]


_CLOCK = "([01][0-9]|2[0-3]):[0-5][0-9]"


class Addressees(Section, frozen=True):
    apprise: Addresses = ()
    webhooks: Addresses = ()


class LevelSettings(Addressees, frozen=True):
    quiet_hours: Annotated[str, Meta(pattern=f"^({_CLOCK}-{_CLOCK})?$", description='like "22:00-07:00", or ""')] = ""


class DigestSettings(Addressees, frozen=True):
    at: Annotated[str, Meta(pattern=f"^({_CLOCK})?$", description='a time of day like "08:00", or ""')] = "08:00"


class NotifySettings(Addressees, frozen=True):
    spacing: Period = "10s"
    quote: Switch = True
    time_zone: Zone = "UTC"
    page: LevelSettings = field(default_factory=LevelSettings)
    desk: LevelSettings = field(default_factory=LevelSettings)
    digest: DigestSettings = field(default_factory=DigestSettings)


class Config(Section, frozen=True):
    """Every setting. `Config()` holds the defaults."""

    input: InputSettings = field(default_factory=InputSettings)
    stream: StreamSettings = field(default_factory=StreamSettings)
    topics: TopicSettings = field(default_factory=TopicSettings)
    major: MajorSettings = field(default_factory=MajorSettings)
    alerts: AlertSettings = field(default_factory=AlertSettings)
    profile: ProfileSettings = field(default_factory=ProfileSettings)
    watch: WatchSettings = field(default_factory=WatchSettings)
    themes: ThemeSettings = field(default_factory=ThemeSettings)
    dashboard: DashboardSettings = field(default_factory=DashboardSettings)
    live: LiveSettings = field(default_factory=LiveSettings)
    bluesky: BlueskySettings = field(default_factory=BlueskySettings)
    x: XSettings = field(default_factory=XSettings)
    notify: NotifySettings = field(default_factory=NotifySettings)


def load_config(path: Path | str) -> Config:
    """Read a TOML file. Settings that it leaves out keep their defaults."""
    try:
        tables = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path}: not valid TOML in UTF-8: {error}") from None
    return override(Config(), tables, origin=str(path))


def override[AnySection: Section](
    section: AnySection, changes: Mapping[str, Any], origin: str, prefix: str = ""
) -> AnySection:
    """Return a config, or one section of it, with checked changes. Messages name `origin` as their source."""
    kinds = {field.name: field.type for field in msgspec.structs.fields(section)}
    checked = {}
    for key, value in changes.items():
        if key not in kinds:
            allowed = ", ".join(prefix + name for name in kinds)
            raise ConfigError(f"{origin}: unknown key {prefix + key!r}; allowed: {allowed}")
        current = getattr(section, key)
        if not isinstance(current, Section):
            checked[key] = _check(value, kinds[key], f"{origin}: {prefix}{key}")
        elif isinstance(value, dict):
            checked[key] = override(current, value, origin, f"{prefix}{key}.")
        else:
            raise ConfigError(f"{origin}: {prefix}{key} must be a table, written [{prefix}{key}]")
    return msgspec.structs.replace(section, **checked)


def _check(value: Any, kind: Any, subject: str) -> Any:
    limits = get_args(kind.__value__ if isinstance(kind, TypeAliasType) else kind)[-1]
    try:
        checked = msgspec.convert(value, kind, strict=False)
        if limits is _DURATION:
            seconds(checked)
        elif limits is _PERIOD and not seconds(checked):
            raise ValueError
    except (msgspec.ValidationError, ValueError) as error:
        if limits is _RULES:
            raise ConfigError(f"{subject} must be {limits.description}: {error}") from None
        given = "" if kind is Addresses else f", not {value!r}"  # An address may hold a token.
        raise ConfigError(f"{subject} must be {limits.description}{given}") from None
    return checked
