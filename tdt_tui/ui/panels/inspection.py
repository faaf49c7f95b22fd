"""One topic: what it is, why it was alerted, its signals, words, people and links."""

from collections.abc import Hashable, Sequence

from tdt_tui.driver.frames import Frame
from tdt_tui.ui.charts import bar, sparkline, stretched
from tdt_tui.ui.colours import labelled
from tdt_tui.ui.lines import Line, compact, counted, cut, fit, flowed, rate, roughly, spread, stamp, wrap
from tdt_tui.ui.panel import Listing, Opening, Panel
from tdt_tui.ui.panels.alerts import alert_lines, bullets, expectation
from tdt_tui.ui.panels.growth import growth_lines
from tdt_tui.ui.panels.posts import post_lines
from tdt_tui.ui.panels.triage import response_lines
from tdt_tui.ui.view import View
lazy from tdt_tui.engine.queries.digest import Author
lazy from tdt_tui.engine.queries.dossier import Related

MEANINGS = {
    "f1": "authors now, against earlier windows",
    "f2": "posts now, against earlier windows",
    "f3": "retweets now, against earlier windows",
    "f4": "its top users who are key users",
    "f5": "its top words that are keywords",
    "f6": "posts' authority, against earlier",
}


def facts(view: View, frame: Frame) -> list[Line]:
    row = frame.selected_row
    if not row:
        if not frame.has_begun:
            return [[labelled("not begun")]]
        kept = len(frame.dossier.times) if frame.dossier else 0
        return [[labelled("ended")], [(f"{counted(kept, 'post')} kept", "")]]
    signals, account = row.topic.signals, row.largest_account
    parts = [[labelled(row.state)]]
    if row.topic.label:
        parts.append([(row.topic.label, "special")])
    if row.topic.probability and row.topic.state != "major":
        parts.append([(f"{row.topic.probability:.0%}", "strong"), (" chance", "dim")])
    parts.append([(f"{signals.size:,}", "strong"), (f" posts ({signals.retweets:,} retweets)", "dim")])
    parts.append([(f"{signals.authors:,}", "strong"), (" authors", "dim")])
    if row.negative is not None:
        parts.append([(f"{row.negative:.0%}", "strong"), (" negative", "dim")])
    parts.append([(compact(signals.pace), "strong"), ("/h", "dim")])
    parts.append([(roughly(signals.age), "strong"), (" old", "dim")])
    if account:
        parts.append(
            [("largest ", "dim"), (f"{cut(view.handle(account.author), 24)} {compact(account.followers)}", "")]
        )
    return parts


def _verdict(frame: Frame) -> str:
    if not frame.has_begun:
        return "At this moment the topic has not begun. Space plays on, and n runs to the next alert."
    return (
        "" if not frame.dossier else frame.dossier.detail.verdict if frame.dossier.detail else "This topic has ended."
    )


def weighted(words: Sequence[tuple[str, float]], width: int, flagged: Sequence[str] = ()) -> list[Line]:
    top, length = max((weight for _, weight in words), default=1) or 1, min(max(width // 3, 4), 24)
    return [
        [
            (bar(weight / top, length), "chart"),
            (f" {rate(weight)} ", "dim"),
            (cut(word, width - length - 5), "good" if word in flagged else ""),
            (" new" * (word in flagged), "good bold"),
        ]
        for word, weight in sorted(words, key=lambda entry: -entry[1])
    ]


class Banner(Panel):
    is_boxed = takes_focus = False

    def lines(self, frame: Frame, width: int, height: int) -> list[Line]:
        if not frame.selected:
            return [[("No topic is selected. Choose one on the overview.", "dim")]]
        title = [(cut(self.view.title_of(frame.selected), width), "strong")]
        heading = spread(title, [(f"topic {frame.selected}", "dim")], width)
        return [heading, *flowed(facts(self.view, frame), width, " · ")][:height]


class Why(Panel):
    title = name = "Why"

    def lines(self, frame: Frame, width: int, height: int) -> list[Line]:
        detail, alerts = frame.dossier.detail if frame.dossier else None, self.view.alerts_of(frame.selected)
        lines = wrap(_verdict(frame), width, "strong")
        for row in reversed(alerts):
            lines += alert_lines(row, width)
        is_news = not alerts or alerts[0].alert.time != frame.snapshot.time
        if detail and is_news and (detail.reasons or detail.time_to_major):
            lines += [[("Now", "bold")]] * bool(alerts) + bullets(detail.reasons, width)
            lines += wrap(expectation(detail.time_to_major), width, "dim", indent="  ") if detail.time_to_major else []
        return lines


class Signals(Panel):
    title = name = "Signals"

    def lines(self, frame: Frame, width: int, height: int) -> list[Line]:
        if not (frame.dossier and frame.selected_row):
            return [[("Signals are measured only while a topic runs.", "dim")]]
        topic, length = frame.selected_row.topic, min(max(width - 46, 6), 36)
        self.note = f"since {stamp(topic.first_seen)}"
        return [
            [
                (f"{name} ", "bold"),
                (f"{rate(getattr(topic.signals, name))} ", ""),
                (sparkline(stretched([past[at] for past in frame.dossier.past_rates], length), length, 1), "chart"),
                (f"  {meaning}", "dim"),
            ]
            for at, (name, meaning) in enumerate(MEANINGS.items())
        ]


class Words(Panel):
    title = name = "Words"

    def lines(self, frame: Frame, width: int, height: int) -> list[Line]:
        return weighted(frame.dossier.detail.weights, width) if frame.dossier and frame.dossier.detail else []


class Authors(Listing["Author"]):
    title = name = "Authors"

    def items(self, frame: Frame) -> Sequence[Author]:
        return frame.dossier.authors if frame.dossier else ()

    def key(self, item: Author) -> Hashable:
        return item.name

    def heading(self, frame: Frame, width: int) -> list[Line]:
        profile, self.note = frame.snapshot.profile, "★ key user"
        self._key_users = {name.casefold() for name in (*profile.accounts, *dict(profile.key_users))}
        return [[("Posts RTed Foll.", "dim")]]

    def item_lines(self, item: Author, width: int, is_current: bool) -> list[Line]:
        followers = compact(item.followers) if item.followers else "–"
        star = "★" if item.name.casefold() in self._key_users else " "
        counts = f"{compact(item.posts):>5} {compact(item.retweeted):>4} {followers:>5} "
        return [[(counts, ""), (star, "warning"), (cut(self.view.handle(item.name), width - 18), "accent")]]

    def when_empty(self, frame: Frame) -> str:
        return "Its posts name no authors."

    def opening(self) -> Opening | None:
        author = self.current()
        return (
            Opening("posts", search=f'@"{author.name}"' if " " in author.name else f"@{author.name}")
            if author
            else None
        )


class Links(Listing[tuple[str, int]]):
    title = name = "Links"

    def items(self, frame: Frame) -> Sequence[tuple[str, int]]:
        return frame.dossier.links if frame.dossier else ()

    def key(self, item: tuple[str, int]) -> Hashable:
        return item[0]

    def item_lines(self, item: tuple[str, int], width: int, is_current: bool) -> list[Line]:
        return [[(f"{compact(item[1]):>4}× ", "dim"), (cut(item[0], width - 6), "")]]

    def opening(self) -> Opening | None:
        link = self.current()
        return Opening("posts", search=link[0]) if link else None


class Relatives(Listing["Related"]):
    title = name = "Related"

    def items(self, frame: Frame) -> Sequence[Related]:
        return frame.dossier.related if frame.dossier else ()

    def key(self, item: Related) -> Hashable:
        return item.topic.id, item.cosine is None

    def heading(self, frame: Frame, width: int) -> list[Line]:
        shares = frame.dossier.detail.themes if frame.dossier and frame.dossier.detail else ()
        words = {theme.id: ", ".join(word for word, _ in theme.words) for theme in frame.snapshot.themes}
        return [
            [(f"{'theme':<7}{share:>4.0%}  ", "dim"), (cut(words[theme], width - 13), "special")]
            for theme, share in shares[:2]
            if theme in words
        ]

    def item_lines(self, item: Related, width: int, is_current: bool) -> list[Line]:
        how = f"{'authors':<7}{item.shared_authors:>4}" if item.cosine is None else f"{'words':<7}{item.cosine:>4.0%}"
        return [[(f"{how}  ", "dim"), (fit(", ".join(item.topic.words), width - 13), "")]]

    def when_empty(self, frame: Frame) -> str:
        return "No running topic shares its words or its authors."

    def opening(self) -> Opening | None:
        related = self.current()
        return Opening("topic", related.topic.id) if related else None


class Preview(Panel):
    """The selected topic, beside the list."""

    title = name = "Selected"
    takes_focus = False

    def lines(self, frame: Frame, width: int, height: int) -> list[Line]:
        if not (dossier := frame.dossier):
            return []
        self.note = "enter inspects"
        lines = wrap(self.view.title_of(frame.selected), width, "strong", most=2)
        lines += flowed(facts(self.view, frame), width, " · ")
        lines += [[], *growth_lines(self.view, frame, width, min(height // 3, 10), with_legend=False)]
        lines += wrap(_verdict(frame), width, "dim")
        if row := frame.selected_row:
            lines += response_lines(self.view, frame, row.answer, row.note, width)
        for folded in reversed(dossier.posts):
            if len(lines) + 2 >= height:
                break
            lines += [[], *post_lines(self.view, folded.post, width, min(height - len(lines) - 2, 3), folded)]
        return lines[:height]
