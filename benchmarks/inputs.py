"""The files that are timed: a real stream at any length and in any format, and streams that nobody tuned to."""

import csv
import random
import zipfile
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from importlib import import_module
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from measuring import apart, first_posts
from msgspec.structs import replace

from tdt_tui.posts import Post
from tdt_tui.sources.simulator import simulate

LONDON_POSTS = 192_227
_COLUMNS = "id", "created_at", "text", "author"
_LETTERS, _KANJI = "abcdefghiklmnoprstuvw", [chr(code) for code in range(0x4E00, 0x5600)]
_ID_STEP = 10**17  # More than the ids within one copy differ by.
_SIMULATED_PER_HOUR = 8000


class Inputs(NamedTuple):
    data: Path
    folder: Path

    @property
    def london(self) -> Path:
        return self.data / "streams/london.jsonl.gz"

    def file(self, posts: int, form: str = "jsonl", stream: str = "london") -> Path:
        """Written when first asked for."""
        if (stream, posts, form) == ("london", LONDON_POSTS, "jsonl.gz"):
            return self.london
        path = self.folder / f"{stream}-{posts}.{form}"
        if not path.exists():
            apart(_write, self.london, stream, posts, form, unfinished := self.folder / "unfinished")
            unfinished.rename(path)
        return path


def _write(london: Path, stream: str, posts: int, form: str, path: Path) -> None:
    FORMS[form](path, islice(repeated(first_posts(london, posts)) if stream == "london" else STREAMS[stream](), posts))


def repeated(posts: list[Post], copies: Iterable[int] | None = None) -> Iterator[Post]:
    """Copies of a stream of tweets, end to end in time, with new ids."""
    span = abs(posts[-1].created_at - posts[0].created_at) + timedelta(seconds=1)
    for copy in count() if copies is None else copies:
        later, higher = copy * span, copy * _ID_STEP
        yield from (replace(post, id=str(int(post.id) + higher), created_at=post.created_at + later) for post in posts)


def _in_parts(records: Iterable[Any]) -> Iterator[list[Any]]:
    rest = iter(records)
    return iter(lambda: list(islice(rest, 50_000)), [])


def write_lines(path: Path, records: Iterable[Any], opener: Callable[..., Any] = open) -> None:
    with opener(path, "wb") as file:
        for part in _in_parts(records):
            file.write(msgspec.json.Encoder().encode_lines(part))


def _compressed(module: str, **effort: int) -> Callable[[Path, Iterable[Post]], None]:
    return lambda path, posts: write_lines(path, posts, partial(import_module(module).open, **effort))


def _write_zip(path: Path, posts: Iterable[Post]) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        write_lines(Path(), posts, lambda *_: archive.open("posts.jsonl", "w"))


def _rows(posts: Iterable[Post]) -> Iterator[tuple[str, ...]]:
    yield _COLUMNS
    yield from ((post.id, msgspec.to_builtins(post.created_at), post.text, post.author) for post in posts)


def _write_csv(path: Path, posts: Iterable[Post]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(_rows(posts))


def _write_parquet(path: Path, posts: Iterable[Post]) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    tables = [
        pa.table({name: [getattr(post, name) for post in part] for name in _COLUMNS}) for part in _in_parts(posts)
    ]
    parquet.write_table(pa.concat_tables(tables), path)


def _write_workbook(path: Path, posts: Iterable[Post]) -> None:
    from tests.sources.test_tables import workbook

    path.write_bytes(workbook(_rows(posts)))


def _write_v1(path: Path, posts: Iterable[Post]) -> None:
    def tweet(post: Post) -> dict[str, Any]:
        time = f"{post.created_at:%a %b %d %H:%M:%S +0000 %Y}"
        return {"created_at": time, "id_str": post.id, "text": post.text, "user": {"screen_name": post.author}}

    write_lines(path, map(tweet, posts))


def _write_v2(path: Path, posts: Iterable[Post]) -> None:
    from tests.live.standins.x import tweet_of, user_of

    write_lines(path, ({"data": tweet_of(post), "includes": {"users": [user_of(post)]}} for post in posts))


def _write_jetstream(path: Path, posts: Iterable[Post]) -> None:
    from tests.live.standins.jetstream import events_of

    write_lines(path, events_of(posts))


def _write_mastodon(path: Path, posts: Iterable[Post]) -> None:
    from tests.live.standins.mastodon import status_of

    write_lines(path, map(status_of, posts))


FORMS: dict[str, Callable[[Path, Iterable[Post]], object]] = {
    "jsonl": write_lines,
    "jsonl.gz": _compressed("isal.igzip"),
    "jsonl.bz2": _compressed("bz2", compresslevel=1),
    "jsonl.xz": _compressed("lzma", preset=0),
    "jsonl.zst": _compressed("compression.zstd"),
    "zip": _write_zip,
    "json": lambda path, posts: path.write_bytes(msgspec.json.encode(list(posts))),
    "reversed.jsonl": lambda path, posts: write_lines(path, reversed(list(posts))),
    "csv": _write_csv,
    "parquet": _write_parquet,
    "xlsx": _write_workbook,
    "v1.jsonl": _write_v1,
    "v2.jsonl": _write_v2,
    "jetstream.jsonl": _write_jetstream,
    "mastodon.jsonl": _write_mastodon,
}


class _Writer:
    """Seeded texts of invented words."""

    def __init__(self) -> None:
        self.chance = random.Random(0)
        self._known: dict[int, list[str]] = {}

    def new_word(self) -> str:
        return "".join(self.chance.choices(_LETTERS, k=4 + int(6 * self.chance.random())))

    def words(self, length: int, among: int) -> str:
        if among not in self._known:
            self._known[among] = [self.new_word() for _ in range(among)]
        return " ".join(self.chance.choices(self._known[among], k=length))

    def japanese(self) -> str:
        kanji = "".join(self.chance.choices(_KANJI, k=36))
        return "の".join(kanji[at : at + 3] for at in range(0, len(kanji), 3))


def _made_up(text: Callable[[_Writer], str], seconds_apart: float = 1) -> Iterator[Post]:
    writer, start = _Writer(), datetime(2026, 1, 1, tzinfo=UTC)
    for number in count():
        yield Post(start + timedelta(seconds=number * seconds_apart), text(writer), str(number), f"user{number}")


def _simulated() -> Iterator[Post]:
    """The simulator keeps bringing new authors. Here each original also has a word never seen before."""
    writer = _Writer()
    for post in simulate(hours=float("inf"), posts_per_hour=_SIMULATED_PER_HOUR):
        yield post if post.retweet_of else replace(post, text=f"{post.text} {writer.new_word()}")


STREAMS: dict[str, Callable[[], Iterator[Post]]] = {
    "simulated": _simulated,
    "identical": partial(_made_up, lambda _: "Ferry Marigold aground near Skerrow lighthouse"),
    "unrelated": partial(_made_up, lambda writer: writer.words(15, 500_000)),
    "huge": partial(_made_up, lambda writer: f"{writer.words(8, 100)} {writer.words(3, 500_000)}"),
    "long": partial(_made_up, lambda writer: writer.words(400, 20_000)),
    "japanese": partial(_made_up, _Writer.japanese),
    "sparse": partial(_made_up, lambda writer: writer.words(12, 3000), 8640),
}
