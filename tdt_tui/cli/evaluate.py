"""`tdt evaluate`: score the topics and alerts of a recording."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from tdt_tui.cli.inputs import add_input_arguments, open_recording
from tdt_tui.cli.options import add_engine_options, read_config
from tdt_tui.cli.progress import watched
from tdt_tui.config import override
from tdt_tui.durations import format_duration
from tdt_tui.errors import ConfigError
from tdt_tui.outputs.safe_text import safe_text
lazy from tdt_tui.engine.alerts.model import load_model
lazy from tdt_tui.learning.evaluation import best_rule, check_forecasts, compare, forecast_lines, table_lines
lazy from tdt_tui.learning.runs import Run, record_run
lazy from tdt_tui.learning.topic_scores import score_topics


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("--model", metavar="FILE", help="a file from tdt train (default: the one in the settings)")
    add_engine_options(parser)


def run(args: Namespace) -> int:
    if args.follow:
        raise ConfigError("scoring needs a recording that ends, so it cannot take --follow")
    config = read_config(args)
    recording = open_recording(args, config, sort_pipe=True)

    path = args.model or config.alerts.model
    model, config = load_model(path), override(config, {"alerts": {"model": path, "learner": "predictor"}}, "--model")
    judged = record_run((batch.posts for batch in watched(recording)), config)
    comparison, scales = compare(judged, model, config.alerts.probability), judged.scales
    majors = int(comparison.learners["predictor"].totals()[0])
    print(
        f"{safe_text(recording.name)}: {len(judged.times):,} posts. "
        f"Major means {scales.major_posts:,} posts in {format_duration(scales.major_span)}."
    )
    if comparison.has_labels:
        print(
            "\nTopics, against the labelled events. The costs are better when lower.", *_topic_lines(judged), sep="\n"
        )
        print(f"\nAlerts, against the labelled events, of which {majors:,} became major.")
    else:
        print(f"\nWith no labels, alerts are scored against the topics' own outcomes: {majors:,} became major.")
    if majors:
        print(*table_lines(comparison, best_rule(comparison).describe(scales)), sep="\n")
    else:
        print("With none, there is no recall to measure. Give a longer recording, or lower --major-posts.")
    print("\nThe predictor's forecasts, against the topics' own outcomes.")
    print(*forecast_lines([check_forecasts(judged, model, config.alerts.probability)]), sep="\n")
    return 0


def _topic_lines(judged: Run) -> Iterator[str]:
    final, at_arrival = (score_topics(judged.labels, topics) for topics in (judged.final(judged.topics), judged.topics))
    yield f"{'':<18}{'topic':>8}{'topic_at_arrival':>18}"
    for name, score in final.items():
        yield f"{name:<18}{score:>8.3f}{at_arrival[name]:>18.3f}"
