"""`clflab compare`."""

import json
import shutil
import sys
import textwrap
from argparse import Namespace
from collections.abc import Callable

from clflab.core import InputError, compare, refit
from clflab.core.diagnostics.rows import out_of_fold
from clflab.core.diagnostics.thresholds import Goal
from clflab.core.evaluation.summary import Summary
from clflab.core.export.files import to_csv
from clflab.core.export.script import script
from clflab.core.progress import progress_bar
from clflab.core.text import printable
from clflab.core.wording import results as wording
from clflab.core.wording.leaderboard import SECONDS, TITLES, readable_leaderboard

from . import flags
from .compiling import compiling_ahead
from .output import check_outputs, tell, write
lazy from ..report.html import report

MAX_TEXT_WIDTH = 120
RANKING_COLUMNS = 3  # the ranking score, its interval and the model's standing
PRINTED_SCORES = ("accuracy", "baseline_accuracy", "balanced_accuracy", "f1", "log_loss")
PRINTED = [*(TITLES[score] for score in PRINTED_SCORES), SECONDS]


def run(arguments: Namespace) -> None:
    is_chosen = arguments.choose or arguments.threshold is not None
    if is_chosen and not (arguments.save_model or arguments.report or arguments.predictions):
        raise InputError(
            "--choose and --threshold apply to --save-model, --report and --predictions; add one."
        )

    def model() -> bytes:
        with progress_bar("Training the model to save"):
            saved = refit(comparison, arguments.choose, arguments.threshold)
        tell(f"Saving {saved.name}. {saved.note}".strip())
        return saved.to_bytes()

    def html() -> bytes:
        goal = None if arguments.threshold is None else Goal("manual", arguments.threshold)
        return report(comparison, arguments.report_rows, arguments.choose, goal)

    def predictions() -> bytes:
        thresholds = {}
        if arguments.threshold is not None:
            thresholds[comparison.model_key(arguments.choose)] = arguments.threshold
        return to_csv(out_of_fold(comparison, thresholds))

    outputs: list[tuple[str | None, Callable[[], bytes]]] = [
        (arguments.save_model, model),
        (arguments.report, html),
        (arguments.leaderboard, lambda: to_csv(comparison.leaderboard.reset_index())),
        (arguments.predictions, predictions),
        (arguments.script, lambda: script(comparison).encode()),
    ]
    check_outputs([path for path, _ in outputs], [arguments.file, arguments.test])
    with compiling_ahead():
        comparison = compare(arguments.file, **flags.compare_keywords(arguments))
    if is_chosen:
        # A slip is refused before any file is written.
        comparison.decision(arguments.choose, arguments.threshold)
    for path, contents in outputs:
        if path:
            write(path, contents())
    text = json.dumps(comparison.to_dict(), indent=2) if arguments.json else as_text(comparison.summary)
    sys.stdout.buffer.write(f"{text}\n".encode(sys.stdout.encoding, errors="replace"))


def as_text(summary: Summary) -> str:
    """The main scores only, so as to fit a terminal. The JSON and the CSV have them all."""
    width = min(shutil.get_terminal_size().columns, MAX_TEXT_WIDTH) if sys.stdout.isatty() else sys.maxsize
    board = readable_leaderboard(summary).rename_axis(None)
    board = board[
        [name for position, name in enumerate(board) if position < RANKING_COLUMNS or name in PRINTED]
    ]

    def wrapped(*lines: str) -> str:
        return "\n".join(textwrap.fill(printable(line), width) for line in lines)

    blocks = [
        wrapped(summary.verdict.text),
        wrapped(wording.task(summary), *(f"- {notice.text}" for notice in summary.notices)),
        board.to_string(na_rep="n/a", float_format="{:.3f}".format),
        wrapped(wording.ranking(summary), *wording.remarks(summary)),
    ]
    return "\n\n".join(blocks)
