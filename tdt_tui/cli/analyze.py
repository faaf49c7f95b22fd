"""`tdt analyze`: the engine without the dashboard."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, closing

from tdt_tui.cli.inputs import add_input_arguments, open_recording
from tdt_tui.cli.options import add_engine_options, add_notify_option, notifying, read_config
from tdt_tui.cli.progress import watched
from tdt_tui.outputs.files import OutputFile, refuse_overwriting
from tdt_tui.posts import placed
lazy from tdt_tui.engine.engine import Engine
lazy from tdt_tui.engine.merges import Merges
lazy from tdt_tui.engine.queries.chronicle import Chronicle
lazy from tdt_tui.outputs.records import Assignments, alert_lines
lazy from tdt_tui.outputs.report import report_html
lazy from tdt_tui.outputs.summary import TOPICS_SHOWN, Summary


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser)
    group = parser.add_argument_group("output (- for standard output)")
    group.add_argument(
        "--assignments", metavar="FILE", help="each post's topic and theme as JSON lines, written at the end"
    )
    group.add_argument("--alerts", metavar="FILE", help="alerts as JSON lines, written as they are raised")
    group.add_argument("--report", metavar="FILE.html", help="one self-contained web page, with charts")
    add_notify_option(parser)
    add_engine_options(parser)


def run(args: Namespace) -> int:
    config = read_config(args)
    recording = open_recording(args, config)
    outputs = [path for path in (args.assignments, args.alerts, args.report) if path]
    refuse_overwriting(outputs, args.paths)

    engine, merges, summary = Engine(config), Merges(), Summary()
    with ExitStack() as stack:
        alerts_file = args.alerts and stack.enter_context(closing(OutputFile(args.alerts)))
        assignments_file = args.assignments and stack.enter_context(closing(OutputFile(args.assignments)))
        notify = stack.enter_context(notifying(args, config, recording.name))
        assignments = assignments_file and Assignments()
        report_file = args.report and stack.enter_context(closing(OutputFile(args.report)))
        chronicle = report_file and Chronicle()
        try:
            for batch in watched(recording):
                update = engine.feed(batch.posts, deletions=placed(batch.deletions, batch.posts))
                engine.delete(deletion.post_id for deletion in batch.deletions)
                merges.add(update.merges)
                summary.add(batch.posts, update)
                notify(update)
                if assignments:
                    assignments.add(batch.posts, update)
                if chronicle:
                    chronicle.add(engine, batch.posts, update)
                    chronicle.delete(deletion.post_id for deletion in batch.deletions)
                if alerts_file:
                    alerts_file.write(alert_lines(update.alerts))
        except KeyboardInterrupt:
            if not (args.follow or "-" in args.paths):  # An endless stream has no other way to end.
                raise
        for lines in assignments.lines(merges) if assignments else ():
            assignments_file.write(lines)
        if chronicle:
            report_file.write(report_html(recording.name, engine, chronicle, {}).encode())
    report = summary.lines(recording.name, engine.snapshot(TOPICS_SHOWN), merges)
    print(*report, sep="\n", file=sys.stderr if "-" in outputs else sys.stdout)
    return 0
