"""The options of each live source, and the source that they describe."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import Any

from tdt_tui.config import Config, seconds
from tdt_tui.credentials import token
from tdt_tui.errors import ConfigError
lazy from tdt_tui.kafka import client_settings
lazy from tdt_tui.network import is_url
lazy from tdt_tui.sources.live import mastodon, x_api
lazy from tdt_tui.sources.live.bluesky import Bluesky
lazy from tdt_tui.sources.live.handles import PUBLIC_API, Handles
lazy from tdt_tui.sources.live.kafka import Kafka
lazy from tdt_tui.sources.live.source import Source
lazy from tdt_tui.sources.live.track import Track
lazy from tdt_tui.sources.live.x_search import XSearch
lazy from tdt_tui.sources.live.x_stream import XStream

_WEB_SCHEMES = ("https", "http", "wss", "ws")


def add_source_arguments(parser: ArgumentParser, name: str) -> None:
    group = parser.add_argument_group("source")
    option = group.add_argument
    what = "hashtags, or with --feed words" if name == "mastodon" else "words, phrases, #tags or @names"
    option("--track", action="append", default=[], metavar="TERMS", help=f"{what}, between commas; any one will do")
    option("--lang", action="append", default=[], metavar="CODES", help="languages to keep, such as en,fr")
    if name == "kafka":
        option("--url", required=True, metavar="HOST:PORT", help="bootstrap brokers, between commas")
        option("--topic", action="append", required=True, metavar="NAME", help="a topic of JSON records; repeatable")
        option("--group", default="", metavar="NAME", help="where offsets are committed (default: one for each store)")
        option("--alerts-topic", metavar="NAME", help="publish alerts to this topic")
        return
    if name == "mastodon":
        option("--feed", choices=("hashtag", "public", "local", "remote"), help="default: hashtag if there is --track")
        group = group.add_mutually_exclusive_group(required=True)
        group.add_argument("--server", metavar="HOST", help="the server that your account is on")
    if name == "x":
        option("--rule", action="append", default=[], metavar="RULE", help="a rule in X's own language; repeatable")
        option("--poll", action="store_true", help="poll recent search, for a plan without the filtered stream")
    group.add_argument("--url", metavar="URL", help="contact this address, and no other unless the config names it")


def _bluesky(args: Namespace, config: Config) -> Source[Any]:
    profiles = config.bluesky.profiles_url
    if profiles == "auto":
        profiles = PUBLIC_API if args.url is None else "off"
    handles = None if profiles == "off" else Handles(profiles)
    return Bluesky(_url(args.url, _WEB_SCHEMES), _track(args), _silence(config), handles)


def _x(args: Namespace, config: Config) -> Source[Any]:
    if not (args.track or args.rule):
        accounts = [f"@{account.lstrip('@')}" for account in config.profile.accounts]
        if patterns := [account for account in accounts if "*" in account]:
            raise ConfigError(f"X's rules cannot hold a pattern such as {patterns[0]}; name the accounts with --track")
        args.track = [term.replace(",", " ") for term in (*config.profile.keywords, *accounts)]
    if not (args.track or args.rule):
        raise ConfigError("say what to follow on X, with --track, --rule, or keywords and accounts under [profile]")
    bearer = token(x_api.TOKEN_VARIABLE, "the app's bearer token, from X's developer console")
    kind = XSearch if args.poll else XStream
    return kind(_url(args.url, _WEB_SCHEMES[:2]), bearer, _track(args), args.rule, config.x, _silence(config))


def _mastodon(args: Namespace, config: Config) -> Source[Any]:
    server = args.server and (args.server if "//" in args.server else f"https://{args.server.rpartition('@')[2]}")
    url, track = _url(server or args.url or "", _WEB_SCHEMES) or "", _track(args)
    feed = args.feed or ("hashtag" if track.terms else "public")
    return mastodon.Mastodon(
        url, token(mastodon.TOKEN_VARIABLE, mastodon.TOKEN_ADVICE), feed, track, _silence(config), may_roam=bool(server)
    )


def _kafka(args: Namespace, config: Config) -> Source[Any]:
    if not re.fullmatch(r"(kafka://)?[\w.:\[\]-]+(, ?[\w.:\[\]-]+)*", args.url):
        raise ConfigError("--url must list Kafka's brokers, as in host:9092,other:9092")
    if args.alerts_topic in args.topic:
        raise ConfigError("--alerts-topic must not be one of the topics that are read")
    settings = client_settings(args.url)  # Before Kafka is imported, to say so if its library is missing.
    return Kafka(settings, list(dict.fromkeys(args.topic)), args.group, _track(args), config.input, args.from_now)


def _track(args: Namespace) -> Track:
    terms, languages = listed(args.track), listed(args.lang)
    if args.track and not terms:
        raise ConfigError("--track needs a word")
    if wrong := [code for code in languages if not re.fullmatch(r"[A-Za-z]{2,3}([-_]\w+)*", code)]:
        raise ConfigError(f"--lang takes codes such as en or fr, not {wrong[0]!r}")
    return Track(terms, languages)


def listed(values: list[str]) -> list[str]:
    return list(filter(None, (part.strip(' \t"') for value in values for part in value.split(","))))


def _url(url: str | None, schemes: tuple[str, ...]) -> str | None:
    if url is not None and not is_url(url, schemes):
        raise ConfigError(f"the address must be like {schemes[0]}://host:port/path (or {', '.join(schemes[1:])})")
    return url


def _silence(config: Config) -> float:
    return seconds(config.live.silence) or 0


SOURCES: dict[str, tuple[str, Callable[[Namespace, Config], Source[Any]]]] = {
    "bluesky": ("Bluesky's Jetstream, which is free and needs no key", _bluesky),
    "x": ("X's filtered stream or search, which are billed by the post", _x),
    "mastodon": ("a Mastodon server's hashtag or public stream", _mastodon),
    "kafka": ("Kafka topics of JSON records", _kafka),
}
