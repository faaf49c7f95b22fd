"""Read whatever a path or stream holds, unwrapping it layer by layer."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from tdt_tui.config import InputSettings
from tdt_tui.errors import InputError
from tdt_tui.posts import Batch
from tdt_tui.sources import containers, tables
from tdt_tui.sources.blocks import Blocks, TextDecoder, file_blocks, peek
from tdt_tui.sources.columns import Cells, PostMaker
from tdt_tui.sources.json_files import LOOKS_LIKE_JSON, JsonReader
from tdt_tui.sources.problems import FileLog, NoPostsError, Problems
from tdt_tui.store import STORE_HEADER
lazy from tdt_tui.store.replay import stored_batches

_MOST_LAYERS = 4
_PARQUET = b"PAR1"
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml", "[Content_Types].xml"}
_ACCOUNT_NAME = re.compile(rb'"username"\s*:\s*"(\w+)"')


class FileReader:
    """Gives each file's posts and deletions in the file's own order."""

    def __init__(self, settings: InputSettings, problems: Problems, endless: bool) -> None:
        self._settings = settings
        self._problems = problems
        self._endless = endless

    def read_path(self, path: Path) -> Iterator[Batch]:
        if not path.is_dir():
            return self.read(str(path), path_blocks(path), path if path.is_file() else None)
        files = {file.relative_to(path).as_posix(): file for file in path.rglob("*") if file.is_file()}
        return self._members(str(path), {name: path_blocks(file) for name, file in files.items()}, 0)

    def read(self, name: str, blocks: Blocks, path: Path | None = None, layers: int = 0) -> Iterator[Batch]:
        log = FileLog(name, self._problems, endless=self._endless)
        try:
            yield from self._unwrapped(blocks, path, log, layers)
        except OSError as error:
            raise InputError(f"{name}: {error.strerror or error}") from None
        except UnicodeError as error:
            raise InputError(f"{name}: not in the encoding {self._settings.encoding} ({error})") from None
        log.check()

    def _unwrapped(self, blocks: Blocks, path: Path | None, log: FileLog, layers: int) -> Iterator[Batch]:
        if layers > _MOST_LAYERS:
            raise InputError(f"{log.name}: packed in more than {_MOST_LAYERS} layers of compression")
        head, blocks = peek(
            blocks, lambda head: len(head) >= (len(STORE_HEADER) if STORE_HEADER.startswith(head) else 4)
        )
        if head.startswith(STORE_HEADER):
            yield from self._store(path, log)
        elif make := containers.decompressor_for(head):
            yield from self._unwrapped(containers.decompressed(blocks, make, log), None, log, layers + 1)
        elif head.startswith((containers.ZIP, _PARQUET, _OLD_WORKBOOK)):
            with containers.seekable(blocks, path) as file:
                members = containers.zip_members(file, log) if head.startswith(containers.ZIP) else None
                if members is not None and _WORKBOOK_PARTS.isdisjoint(members):
                    yield from self._members(log.name, members, layers + 1)
                elif head.startswith(_PARQUET):
                    cells = tables.parquet_cells(file, self._settings, log)
                    yield from self._table(tables.guarded(cells, "Parquet file", log), log)
                else:
                    cells = tables.workbook_cells(file, self._settings, log)
                    yield from self._table(tables.guarded(cells, "workbook", log), log)
        elif head.startswith(b'{"') and self._settings.encoding == "auto":  # JSON lines are parsed as bytes.
            yield from self._text(blocks, log)
        else:
            yield from self._text(TextDecoder(log, self._settings.encoding).as_utf8(blocks), log)

    def _store(self, path: Path | None, log: FileLog) -> Iterator[Batch]:
        if not path:
            raise NoPostsError(f"{log.name} is a database; a store is read only when its own file is named")
        return stored_batches(path, follow=self._endless)

    def _text(self, blocks: Blocks, log: FileLog) -> Iterator[Batch]:
        head, blocks = peek(blocks, lambda head: head.count(b"\n") >= (1 if LOOKS_LIKE_JSON.match(head) else 2))
        if LOOKS_LIKE_JSON.match(head) or head.lstrip().startswith(b"{"):
            return JsonReader(self._settings, log).read(head, blocks)
        if head.count(0, 0, 512) > 8 or head.count("\ufffd".encode(), 0, 512) > 32:
            cause = "it is not text, nor an archive or table of a known kind; if it is text, give --encoding"
            raise NoPostsError(f"{log.name} holds no posts: {cause}")
        return self._table(tables.delimited_cells(blocks, self._settings, log), log)

    def _table(self, parts: Iterable[Cells], log: FileLog) -> Iterator[Batch]:
        maker = PostMaker(self._settings, log)
        for cells in parts:
            yield from map(Batch, maker.posts(cells))
        maker.finish()

    def _members(self, name: str, members: dict[str, Blocks], layers: int) -> Iterator[Batch]:
        """The files of a folder or zip. Those that are not recordings are passed over, unless all are."""
        wanted = containers.wanted_members(list(members))

        @cache
        def owner_in(account_file: str) -> str:
            found = _ACCOUNT_NAME.search(next(members.get(account_file, iter([])), b""))
            return found[1].decode() if found else ""

        refusals = []
        for member in wanted:
            mark = self._problems.mark()
            # An account archive names its owner once, in a file beside the tweets.
            account_file, is_archive = containers.ARCHIVE_TWEETS.subn("account.js", member)
            owner = owner_in(account_file) if is_archive else ""
            try:
                for batch in self.read(f"{name}/{member}", members[member], None, layers):
                    posts = [replace(post, author=owner) for post in batch.posts] if owner else batch.posts
                    yield Batch(posts, batch.deletions)
            except NoPostsError as error:
                self._problems.forget_since(mark)
                refusals.append(error)
        if refusals and len(refusals) == len(wanted):
            raise refusals[0]
        for refusal in refusals:
            self._problems.note(f"left out: {refusal}")


def path_blocks(path: Path) -> Blocks:
    with path.open("rb", buffering=0) as file:
        yield from file_blocks(file)
