"""Actions that mark topics, words and alerts."""

from typing import Literal

from tdt_tui.errors import ConfigError
from tdt_tui.store.marks import MarkKind
from tdt_tui.ui.panels.profile import describe
from tdt_tui.ui.shell import Shell
lazy from tdt_tui.driver.workspace import Workspace

_RULE_HINT = "leak, explod* @name followers:20k is:original is:outside level:page"


class Marking(Shell):
    _typed_rule = ""

    def action_pin(self) -> None:
        self._toggle_topic("pin", "Pinned to the top", "Unpinned")

    def action_mute(self) -> None:
        self._toggle_topic("mute topic", "Muted: it raises no alerts. u undoes this", "Unmuted")

    def action_rename(self) -> None:
        if not (topic := self._topic()):
            return

        def rename(workspace: Workspace, name: str) -> str:
            workspace.write_on("name", topic, name)
            return "Renamed" if name else "It goes by its words again"

        present = self.view.frame.names.get(topic, "") if self.view.frame else ""
        self.enquire("Name", lambda name: self.change(lambda w: rename(w, name)), present, "empty for its own words")

    def action_note(self) -> None:
        if not (topic := self._topic()) or not (frame := self.view.frame):
            return

        def note(workspace: Workspace, text: str) -> str:
            workspace.write_on("note", topic, text)
            return "Noted, for the hand-over" if text else "It has no note"

        notes = (m.value for m in frame.marks if m.kind == "note" and frame.marked_topics.get(m.subject) == topic)
        self.enquire("Note", lambda text: self.change(lambda w: note(w, text)), "; ".join(notes), "empty removes it")

    def action_mute_word(self) -> None:
        def mute(word: str) -> None:
            self._toggle_word("mute author" if word.startswith("@") else "mute word", word, "Muted", "Unmuted")

        self.enquire("Mute", mute, hint="a word, phrase or @author; again unmutes")

    def action_watch(self) -> None:
        def watch(word: str) -> None:
            self._toggle_word("watch", word, "Watching for", "No longer watching for")

        self.enquire("Watch", watch)
        self._preview_rule("")
        self.prompt.on_typed = self._preview_rule

    def _preview_rule(self, text: str) -> None:
        def question(workspace: Workspace) -> str:
            try:
                return workspace.preview_rule(text) if text == self._typed_rule else ""  # Typing may have moved on.
            except ConfigError as error:
                return str(error)

        def show(answer: str) -> None:
            if answer and text == self._typed_rule and self.view.prompt_help:
                self.view.prompt_help = answer
                self.canvas.redraw(only=())

        self._typed_rule = text
        if text and self.view.frame:
            self.ask(question, show)
        else:
            show(_RULE_HINT)

    def action_undo(self) -> None:
        self.change(lambda w: f"Undone: {describe(mark)}" if (mark := w.undo()) else "Nothing to undo")

    def action_remove_mark(self) -> None:
        mark = self.pages.marks.current() if self.panel is self.pages.marks else None
        if not mark:
            self.say("Select one of your marks on the Profile page first")
            return

        def remove(workspace: Workspace) -> str:
            workspace.change_marks(removed=[mark])
            return f"Removed: {describe(mark)}"

        self.change(remove)

    def action_sensitivity(self, change: float) -> None:
        self.change(lambda w: f"Alerts are now raised from a chance of {w.shift_sensitivity(change):.0%}")

    def action_acknowledge(self) -> None:
        self._mark_alert("acknowledged", "", "Acknowledged")

    def action_verdict(self, verdict: str) -> None:
        self._mark_alert("verdict", verdict, f"Marked {verdict}, for tdt train")

    def action_acknowledge_all(self) -> None:
        alerts = [row.alert for row in self.view.frame.alerts if not row.is_acknowledged] if self.view.frame else []
        self.change(
            lambda w: f"Acknowledged {len(alerts):,}" if w.mark_alerts("acknowledged", alerts) else "None is new"
        )

    def _mark_alert(self, kind: MarkKind, value: str, done: str) -> None:
        if row := self.panel.alert():
            self.change(lambda w: f"{done if w.mark_alerts(kind, [row.alert], value) else 'Unmarked'}: {row.title}")
        else:
            self.say("This topic has no alert. Tab or 3 leads to the alerts")

    def _topic(self) -> int:
        if not (topic := self.panel.topic()):
            self.say("No topic is selected")
        return topic

    def _toggle_topic(self, kind: MarkKind, on: str, off: str) -> None:
        if topic := self._topic():
            self.select(topic)
            self.change(lambda workspace: on if workspace.toggle_topic(kind, topic) else off)

    def _toggle_word(self, kind: Literal["mute word", "mute author", "watch"], word: str, on: str, off: str) -> None:
        if word:
            self.change(lambda workspace: f"{on if workspace.toggle_word(kind, word) else off} “{word}”")
