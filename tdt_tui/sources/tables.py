"""Tables: delimited text, workbooks and Parquet."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any, NamedTuple

lazy import pyarrow as pa
lazy from pyarrow import parquet
lazy from python_calamine import CalamineWorkbook

from tdt_tui.config import InputSettings
from tdt_tui.errors import InputError, TdtError
from tdt_tui.sources.blocks import BLOCK_BYTES, Blocks, whole_lines
from tdt_tui.sources.column_names import find_columns, how_to_name, missing_role
from tdt_tui.sources.columns import Cells, as_cells, gather
from tdt_tui.sources.problems import RECORD_BYTES, FileLog, NoPostsError

_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 30
_ROWS_AT_ONCE = 2048
_MOST_LINES_REREAD = 1_000_000  # Keeps recovery from broken rows linear in time.
_LONGEST_ROW = 1 << 20  # Characters. A quote left open for longer is taken as damage.


class _Layout(NamedTuple):
    header: list[str]
    first_row: int  # The position of the first row of posts.


def _find_layout(rows: Sequence[list[str]], settings: InputSettings) -> _Layout | None:
    """The first row that names the columns, or none at all if they are given by number."""
    for position, row in enumerate(rows):
        if not missing_role(find_columns(row, settings), settings):
            by_number = settings.text_column.isdigit() and not find_columns(row, InputSettings())
            return _Layout([""] * len(row), position) if by_number else _Layout(row, position + 1)
    return None


def _no_layout(rows: Sequence[list[str]], settings: InputSettings, log: FileLog) -> NoPostsError:
    header = max(rows, key=lambda row: (len(find_columns(row, settings)), sum(map(bool, row))), default=[])
    if not any(cell.strip() for cell in header):
        return NoPostsError(f"{log.name} is empty")
    role = missing_role(find_columns(header, settings), settings)
    return NoPostsError(f"{log.name}: {how_to_name(role, header, settings)}")


def _cells(numbers: list[int], rows: Sequence[list[str]], header: list[str], settings: InputSettings) -> Cells:
    return gather(numbers, header, lambda position: [row[position] for row in rows], settings)


def delimited_cells(blocks: Blocks, settings: InputSettings, log: FileLog) -> Iterator[Cells]:
    """CSV, TSV and their kin. The separator is the one under which a row names the columns."""
    csv.field_size_limit(max(csv.field_size_limit(), RECORD_BYTES))
    pieces = (list(map(bytes.decode, piece.splitlines(keepends=True))) for _, piece in whole_lines(blocks, log))
    lines: list[str] = []
    tables: dict[str, list[list[str]]] = {",": []}
    for piece in pieces:
        lines += piece
        top = [line[:BLOCK_BYTES] for line in lines[:_ROWS_ABOVE_HEADER]]
        tables = {mark: [_loose_row(line, mark) for line in top] for mark in _SEPARATORS}
        for separator in sorted(tables, key=lambda mark: -sum(map(len, tables[mark]))):
            if layout := _find_layout(tables[separator], settings):
                padded = f"{separator} " in lines[max(layout.first_row - 1, 0)] and layout.header[-1] != ""
                rows = _Rows(layout, separator, padded, settings, log)
                for more in chain([lines[layout.first_row :]], pieces):
                    yield rows.take(more, last=False)
                yield rows.take([], last=True)
                return
        if len(lines) >= _ROWS_ABOVE_HEADER:
            break
    raise _no_layout(max(tables.values(), key=lambda rows: sum(map(len, rows))), settings, log)


def _loose_row(line: str, separator: str, quoting: Any = csv.QUOTE_MINIMAL) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True, quoting=quoting), [])


class _Rows:
    """Parses lines into rows. After a broken row it starts again on the next line, so one cut costs one row."""

    def __init__(self, layout: _Layout, separator: str, padded: bool, settings: InputSettings, log: FileLog) -> None:
        self._header = layout.header
        self._separator = separator
        self._padded = padded
        self._settings = settings
        self._log = log
        self._lines: list[str] = []
        self._lines_reread = 0
        self._number = layout.first_row + 1
        columns = find_columns(layout.header, settings)
        # Empty cells at the end are often left out, but a row must go on past its text and time to show they are whole.
        self._shortest = min(len(layout.header), max(columns["text"][:1] + columns.get("time", [])) + 2)

    def take(self, more: list[str], last: bool) -> Cells:
        lines, header, first = self._lines + more, self._header, self._number
        if lines and self._log.cut and not lines[-1].endswith(("\n", "\r")):
            lines.pop()
            self._log.skip(first + len(lines), "cut short")
        width, unquoted_tabs = len(header), self._separator == "\t"
        numbers, rows = [], []
        done = 0
        while done < len(lines):
            start = done
            rest = map(lines.__getitem__, range(start, len(lines)))
            reader = csv.reader(rest, delimiter=self._separator, skipinitialspace=self._padded, strict=True)
            try:
                for row in reader:
                    end = start + reader.line_num
                    if len(row) != width and not self._fit(row):
                        break
                    if unquoted_tabs and end > done + 1 and all(x.count("\t") == width - 1 for x in lines[done:end]):
                        break  # Whole rows, which a stray quote has joined.
                    if row != header:
                        numbers.append(first + done)
                        rows.append(row)
                    done = end
                else:
                    break
            except csv.Error as error:
                if not last and "end of data" in str(error) and sum(map(len, lines[done:])) < _LONGEST_ROW:
                    break
            self._lines_reread += start + reader.line_num - done
            if self._lines_reread > _MOST_LINES_REREAD + 10 * (first + done):
                raise InputError(f"{self._log.name} is unreadable: from line {first + done} its quotes do not pair up")
            if mended := self._mended(lines[done], first + done):
                numbers.append(first + done)
                rows.append(mended)
            done += 1
        self._lines, self._number = lines[done:], first + done
        return _cells(numbers, rows, header, self._settings)

    def _fit(self, row: list[str]) -> bool:
        """Pad or trim a row whose width differs only by empty cells."""
        width = len(self._header)
        if len(row) < self._shortest or "".join(row[width:]).strip():
            return False
        row[:] = (row + [""] * width)[:width]
        return True

    def _mended(self, line: str, number: int) -> list[str] | None:
        """A line that is a whole row once its quotes are taken as text, as in files that never quote."""
        if not line.strip(f"{self._separator} \r\n") or line.startswith("```"):
            return None
        row = _loose_row(line, self._separator, csv.QUOTE_NONE)
        if len(row) == len(self._header) and (self._separator == "\t" or not any(cell.count('"') % 2 for cell in row)):
            return row
        found = len(_loose_row(line, self._separator))
        width = len(self._header)
        self._log.skip(number, f"{found} cells, not {width}" if found != width else "a quote is not closed")
        return None


def workbook_cells(file: IO[bytes], settings: InputSettings, log: FileLog) -> Iterator[Cells]:
    """Every sheet that has the columns."""
    log.unit = "row"
    file.seek(0)
    book = CalamineWorkbook.from_filelike(file)
    tops: list[list[str]] = []
    found = False
    for name in book.sheet_names:
        rows = map(as_cells, book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False))
        top = list(islice(rows, _ROWS_ABOVE_HEADER))
        tops += top
        if layout := _find_layout(top, settings):
            found = True
            numbered = enumerate(chain(top[layout.first_row :], rows), layout.first_row + 1)
            while some := list(islice(numbered, _ROWS_AT_ONCE)):
                yield _cells([number for number, _ in some], [row for _, row in some], layout.header, settings)
    if not found:
        raise _no_layout(tops, settings, log)


def parquet_cells(file: IO[bytes], settings: InputSettings, log: FileLog) -> Iterator[Cells]:
    def flat(table: Any) -> Any:
        return flat(table.flatten()) if any(map(pa.types.is_struct, table.schema.types)) else table

    def cells(column: Any) -> list[str]:
        if pa.types.is_timestamp(column.type):  # Far quicker than making each a datetime.
            zone = "Z" if column.type.tz else ""
            stamps = column.cast(pa.timestamp(column.type.unit)).cast(pa.string()).to_pylist()
            return [stamp + zone if stamp else "" for stamp in stamps]
        values: list[Any] = (column.cast(pa.string()) if pa.types.is_binary(column.type) else column).to_pylist()
        return values if pa.types.is_string(column.type) and not column.null_count else as_cells(values)

    log.unit = "row"
    source = parquet.ParquetFile(file, buffer_size=BLOCK_BYTES, pre_buffer=False)
    header = flat(pa.Table.from_batches([], source.schema_arrow)).column_names
    if missing_role(find_columns(header, settings), settings):
        raise _no_layout([header], settings, log)
    number = 1
    for batch in source.iter_batches(_ROWS_AT_ONCE, use_threads=False):
        columns = flat(pa.Table.from_batches([batch])).columns
        numbers = list(range(number, number := number + batch.num_rows))
        yield gather(numbers, header, lambda position: cells(columns[position]), settings)  # noqa: B023


def guarded(cells: Iterable[Cells], kind: str, log: FileLog) -> Iterator[Cells]:
    """Turn whatever a table library raises on a damaged file into one line."""
    try:
        yield from cells
    except TdtError, KeyboardInterrupt, GeneratorExit:
        raise
    except BaseException as error:  # A panic in Rust is not an Exception.
        raise InputError(f"{log.name}: truncated or damaged {kind} ({error})") from None
