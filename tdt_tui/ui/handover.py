"""Actions that take things out of the dashboard: copies, exports and the report. Also the classic models' fit."""

import threading
from collections.abc import Callable
from itertools import count
from os.path import expanduser
from pathlib import Path

from tdt_tui.driver.worker import explain
from tdt_tui.learning.theme_fits import CLASSIC_MODELS
from tdt_tui.outputs.links import link_to
from tdt_tui.outputs.safe_text import safe_text
from tdt_tui.posts import Post
from tdt_tui.ui.shell import Shell
lazy from tdt_tui.driver import documents
lazy from tdt_tui.driver.workspace import Workspace
lazy from tdt_tui.learning.classic_themes import fit_themes
lazy from tdt_tui.outputs.exports import Document, write_document, write_new
lazy from tdt_tui.outputs.report import report_html

_FITTED_POSTS = 5000
_FITTED_THEMES = 8


class Handover(Shell):
    def action_copy_post(self) -> None:
        post = self.panel.post()
        self._copy(safe_text(post.text) if post else "", "the post", "No post is selected")

    def action_copy_link(self) -> None:
        opening, post = self.panel.opening(), self.panel.post()
        if opening and opening.search.startswith("http"):
            self._copy(safe_text(opening.search), "the link", "")
        else:
            self._copy(link_to(post) if post else "", "its link", "No link is known for this post")

    def action_export(self) -> None:
        view = self.view
        if not (frame := view.frame) or view.page == "help":
            self.say("There is nothing here to export")
            return
        page, topic, anchor, title = view.page, view.topic, view.anchor, view.title_of(view.topic)
        rows, fits = list(self.pages.topics.items(frame)) if page == "overview" else [], list(view.fits)

        def document(workspace: Workspace) -> Document:
            makers: dict[str, Callable[[], Document]] = {
                "overview": lambda: documents.of_topics(frame, rows),
                "topic": lambda: documents.of_topic(workspace, topic, anchor, title),
                "alerts": lambda: documents.of_alerts(frame),
                "themes": lambda: documents.of_themes(frame, fits),
                "posts": lambda: documents.of_posts(workspace, frame),
                "shift": lambda: documents.of_shift(frame),
                "profile": lambda: documents.of_profile(frame),
            }
            return makers[page]()

        def export(workspace: Workspace, path: Path) -> str:
            write_document(made := document(workspace), path)
            return made.title

        stem = {"overview": "topics", "topic": f"topic-{topic}", "shift": "handover"}.get(page, page)
        self._save_as("Export to (.csv .json .md)", f"tdt-{stem}", ".md" if page == "shift" else ".csv", export)

    def action_report(self) -> None:
        source = self.view.status.source

        def report(workspace: Workspace, path: Path) -> str:
            names = workspace.frame(self.view.frame.wish).names if self.view.frame else {}
            write_new(path, report_html(source, workspace.engine, workspace.chronicle, names).encode())
            return "the report"

        self._save_as("Write the report to", "tdt-report", ".html", report)

    def action_fit_classics(self) -> None:
        view = self.view
        if not view.frame or view.fitting.endswith("…"):
            return
        view.page, view.fits, view.fitting = "themes", [], "Gathering the latest posts…"
        self.canvas.page.focus = self.pages.classics
        self.shown_changed()
        self.ask(
            lambda workspace: workspace.archive.shown(range(len(workspace.archive.posts))[-_FITTED_POSTS:]),
            lambda posts: threading.Thread(target=self._fit, args=[posts], name="classic models", daemon=True).start(),
        )

    def _fit(self, posts: list[Post]) -> None:
        view, outcome = self.view, ""
        try:
            for model in CLASSIC_MODELS:
                view.fitting = f"Fitting {model.upper()} to {len(posts):,} posts…"
                self.post_message(self.canvas.Touched())
                view.fits = [*view.fits, fit_themes(posts, model, _FITTED_THEMES)]
        except Exception as error:
            outcome = f"Not fitted: {explain(error)}."
        view.fitting = outcome
        self.post_message(self.canvas.Touched())

    def _copy(self, text: str, what: str, otherwise: str) -> None:
        if text:
            self.copy_to_clipboard(text)
        self.say(f"Copied {what}: {text}" if text else otherwise)

    def _save_as(self, label: str, stem: str, suffix: str, write: Callable[[Workspace, Path], str]) -> None:
        def save(name: str) -> None:
            def job(workspace: Workspace) -> str:
                path = Path(expanduser(name or default))  # noqa: PTH111
                return f"Wrote {path}: {write(workspace, path)}"

            self.change(job)

        names = (f"{stem}{f'-{number}' * (number > 1)}{suffix}" for number in count(1))
        default = next(name for name in names if not Path(name).exists())
        self.enquire(label, save, hint="enter alone takes the name shown", default=default)
