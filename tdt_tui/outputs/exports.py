"""Tables as CSV, JSON or Markdown files, in which text from outside stays text."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from tdt_tui.errors import OutputError
from tdt_tui.outputs.files import reporting
from tdt_tui.outputs.safe_text import safe_text

type Cell = str | int | float | datetime | None
type Record = dict[str, Cell]

# A spreadsheet that splits on semicolons starts a new cell after one, whatever the quotes say.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+\-@＝＋－＠])')
_MARKUP = re.compile(r"[\\`*_{}\[\]<>()#!|~&$@:]")


class Document(NamedTuple):
    """CSV holds the first table alone."""

    title: str
    facts: Record
    tables: dict[str, list[Record]]


def write_document(document: Document, path: Path) -> None:
    check_destination(path)
    write_new(path, _FORMATS[path.suffix.lower()](document))


def check_destination(path: Path) -> None:
    """Refuse a name that cannot be written to, before a long run is spent on it."""
    if path.suffix.lower() not in _FORMATS:
        raise OutputError(f"{path}: the name must end in .csv, .json or .md")
    with reporting(path):
        path.parent.stat()
        if path.exists():
            raise OutputError(f"{path}: File exists; name a different file")


def write_new(path: Path, data: bytes) -> None:
    """An existing file is never written over."""
    with reporting(path), path.open("xb") as file:
        try:
            file.write(data)
            file.flush()
        except OSError:
            path.unlink()
            raise


def _plain(cell: Cell) -> str | int | float | None:
    if isinstance(cell, datetime):
        return cell.astimezone(UTC).isoformat().replace("+00:00", "Z")
    return round(cell, 4) if isinstance(cell, float) else cell


def _text(cell: Cell, escape: Callable[[str], str]) -> str:
    return escape(safe_text(cell)) if isinstance(cell, str) else "" if cell is None else str(_plain(cell))


def _csv(document: Document) -> bytes:
    records, file = next(iter(document.tables.values())), io.StringIO()
    writer = csv.writer(file)
    writer.writerows(list(record) for record in records[:1])
    writer.writerows([_text(cell, lambda text: _FORMULA.sub(r"\1'", text)) for cell in row.values()] for row in records)
    return file.getvalue().encode("utf-8-sig")  # Excel needs the mark to read UTF-8.


def _json(document: Document) -> bytes:
    return json.dumps({"title": document.title, **document.facts, **document.tables}, indent=1, default=_plain).encode()


def markdown(document: Document) -> bytes:
    def text(cell: Cell) -> str:
        return _text(cell, lambda words: _MARKUP.sub(r"\\\g<0>", words))

    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    lines = [f"# {text(document.title)}", ""]
    lines += [
        f"- {name.replace('_', ' ')}: {text(cell)}" for name, cell in document.facts.items() if cell not in (None, "")
    ]
    for name, records in document.tables.items():
        if records:
            lines += [
                "",
                f"## {name.replace('_', ' ').capitalize()}",
                "",
                row(records[0]),
                row("---" for _ in records[0]),
            ]
            lines += [row(map(text, record.values())) for record in records]
    return "\n".join([*lines, ""]).encode()


_FORMATS = {".csv": _csv, ".json": _json, ".md": markdown}
