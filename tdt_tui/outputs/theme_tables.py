"""Fitted themes for people to read on a terminal."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich import box
from rich.bar import Bar
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from tdt_tui.learning.theme_fits import FittedTheme, ThemeFit
from tdt_tui.outputs.safe_text import safe_text

_NAMES = {"coherent": "Coherent NMF", "svd": "SVD", "nmf": "NMF", "lda": "LDA"}
_TYPICAL_SHOWN = 2
_CHART_WIDTH = 40


def one_model(fit: ThemeFit) -> Iterator[RenderableType]:
    yield Text(
        f"{_NAMES[fit.model]} on {fit.posts:,} posts. "
        f"Themes: {len(fit.themes)}. NPMI: {fit.npmi:.3f}. Diversity: {fit.diversity:.2f}."
    )
    if fit.model == "svd":
        yield Text("\nSingular values", "bold")
        yield _singular_values(fit.themes)
    for theme in fit.themes:
        heading = f"{theme.share:.1%} of posts, NPMI {theme.npmi:.2f}"
        if theme.first_seen:
            heading += f", {'new on' if theme.was_new else 'from'} {theme.first_seen:%Y-%m-%d %H:%M}"
        yield Text.assemble((f"\nTheme {theme.id}", "bold"), f": {heading}")
        lines = Table.grid(padding=(0, 1))
        lines.add_row("  +" if fit.model == "svd" else "   ", _weighted(theme.words))
        if theme.opposite:
            lines.add_row("  -", _weighted(theme.opposite))
        for post in theme.typical_posts[:_TYPICAL_SHOWN]:
            lines.add_row("  >", Text(safe_text(post.text), "dim"))
        yield lines


def side_by_side(fits: Sequence[ThemeFit]) -> Table:
    table = Table("", *(_NAMES[fit.model] for fit in fits), box=box.SIMPLE_HEAD, expand=True, show_edge=False)
    for column in table.columns[1:]:
        column.ratio, column.overflow = 1, "fold"
    table.add_row("NPMI", *(f"{fit.npmi:.3f}" for fit in fits))
    table.add_row("Diversity", *(f"{fit.diversity:.2f}" for fit in fits))
    table.add_row("Posts", *(f"{fit.posts:,}" for fit in fits))
    for rank, themes in enumerate(zip_longest(*(fit.themes for fit in fits)), 1):
        table.add_section()
        table.add_row(str(rank), *(_words(theme) if theme else "" for theme in themes))
    return table


def _singular_values(themes: Sequence[FittedTheme]) -> Table:
    chart, values = Table.grid(padding=(0, 1)), [theme.singular_value or 0.0 for theme in themes]
    for theme, value in zip(themes, values, strict=True):
        chart.add_row(f"{theme.id:>3}", Bar(values[0], 0, value, width=_CHART_WIDTH), f"{value:.2f}")
    return chart


def _weighted(words: Sequence[tuple[str, float]]) -> Text:
    return Text(", ").join(Text.assemble(safe_text(word), (f" {weight:.2f}", "cyan")) for word, weight in words)


def _words(theme: FittedTheme) -> Text:
    return Text.assemble((f"{theme.share:.0%} ", "cyan"), safe_text(" ".join(word for word, _ in theme.words)))
