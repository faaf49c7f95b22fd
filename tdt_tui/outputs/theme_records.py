"""Themes as JSON lines and CSV. A record is one update of coherent NMF, or one fitted model."""

import csv
import io
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec

from tdt_tui.engine.snapshot import Theme
from tdt_tui.learning.theme_fits import FittedTheme, ThemeFit

type Record = dict[str, Any]

_COLUMNS = ("model", "time", "theme", "state", "share", "npmi", "singular_value", "rank", "word", "weight")
CSV_HEADER = (",".join(_COLUMNS) + "\r\n").encode("utf-8-sig")  # The mark tells spreadsheets that this is UTF-8.
_DIGITS = 5


def update_record(time: datetime, themes: Sequence[Theme]) -> Record:
    rows = [
        {
            **_common(theme, theme.state),
            **dict(zip(("f1", "f2", "f3"), (round(rate, _DIGITS) for rate in theme.rates), strict=True)),
            "drift": round(theme.drift, _DIGITS),
            "gained": theme.gained,
            "lost": theme.lost,
        }
        for theme in themes
    ]
    return {"time": time, "model": "coherent", "themes": rows}


def fit_record(time: datetime, fit: ThemeFit) -> Record:
    rows = []
    for theme in fit.themes:
        # A classic model has no past, so every theme is new to it.
        row = _common(theme, "evolving" if theme.first_seen and not theme.was_new else "new")
        row["npmi"] = round(theme.npmi, _DIGITS)
        if theme.first_seen:
            row["first_seen"] = theme.first_seen
        if theme.singular_value is not None:
            row["singular_value"] = round(theme.singular_value, _DIGITS)
            row["opposite_words"], row["opposite_weights"] = _apart(theme.opposite)
        rows.append(row)
    scores = {"npmi": round(fit.npmi, _DIGITS), "diversity": round(fit.diversity, _DIGITS)}
    return {"time": time.astimezone(UTC), "model": fit.model, "posts": fit.posts, **scores, "themes": rows}


def json_line(record: Record) -> bytes:
    return msgspec.json.encode(record) + b"\n"


def csv_rows(record: Record) -> bytes:
    """A row for each word. The words of SVD's negative pole have the ranks -1, -2 and so on."""
    text, time = io.StringIO(), msgspec.to_builtins(record["time"])
    writer = csv.writer(text)
    for theme in record["themes"]:
        facts = [record["model"], time, *map(theme.get, ("id", "state", "share", "npmi", "singular_value"))]
        for sign, pole in ((1, ""), (-1, "opposite_")):
            pairs = zip(theme.get(f"{pole}words", ()), theme.get(f"{pole}weights", ()), strict=True)
            writer.writerows(
                [*facts, sign * rank, _inert(word), weight] for rank, (word, weight) in enumerate(pairs, 1)
            )
    return text.getvalue().encode()


def _common(theme: Theme | FittedTheme, state: str) -> Record:
    words, weights = _apart(theme.words)
    return {
        "id": theme.id,
        "state": state,
        "words": words,
        "weights": weights,
        "share": round(theme.share, _DIGITS),
        "typical_post_ids": [post.id for post in theme.typical_posts],
    }


def _apart(words: Sequence[tuple[str, float]]) -> tuple[list[str], list[float]]:
    return [word for word, _ in words], [round(weight, _DIGITS) for _, weight in words]


def _inert(word: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    return f"'{word}" if word.startswith(("=", "+", "-", "@")) else word
