"""What `clflab compare` and `clflab predict` do."""

import json
import os
import shutil
import signal
import sys
import textwrap
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from clflab.core import InputError, compare, load_model, refit
from clflab.core.diagnostics.rows import out_of_fold
from clflab.core.evaluation.summary import Summary
from clflab.core.experiment import Reading, validated
from clflab.core.export.files import to_csv, write_file
from clflab.core.export.script import script
from clflab.core.progress import progress_bar
from clflab.core.text import printable, quoted
from clflab.core.wording import results as wording
from clflab.core.wording.leaderboard import SECONDS, TITLES, readable_leaderboard

from . import flags
from .main import INTERRUPTED

BAD_INPUT = 2  # the exit status
MAX_TEXT_WIDTH = 120
RANKING_COLUMNS = 3  # the ranking score, its interval and the model's standing
PRINTED_SCORES = ("accuracy", "baseline_accuracy", "balanced_accuracy", "f1", "log_loss")
PRINTED = [*(TITLES[score] for score in PRINTED_SCORES), SECONDS]


def run(words: list[str]) -> int:
    try:
        arguments = flags.parser().parse_args(words)
        if arguments.command == "compare":
            _compare(arguments)
        else:
            _predict(arguments)
        sys.stdout.flush()
    except InputError as error:
        flag = flags.flag_for(error.setting, words[0])
        _tell(f"{error} See {flag}." if flag else str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # whoever was reading, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def _write(path: str, contents: bytes) -> None:
    """Ctrl-C raises its exception here, so that a half-written draft is removed."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        write_file(path, contents)
    finally:
        signal.signal(signal.SIGINT, handler)


def _check_outputs(outputs: list[str | None], inputs: list[str | None]) -> None:
    """Before any work, so that a slip of the keyboard costs neither the wait nor the data."""
    taken = {Path(path).resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if (place := Path(path).resolve()) in taken:
            raise InputError(
                f"{quoted(path, 200)} is already an input or another output; choose another name."
            )
        if place.is_dir() or not place.parent.is_dir():
            raise InputError(
                f"{quoted(path, 200)} cannot be written; give a file name in a folder that exists."
            )
        taken.add(place)


def _compare(arguments: Namespace) -> None:
    if not arguments.save_model and (arguments.choose or arguments.threshold is not None):
        raise InputError("--choose and --threshold apply to a saved model; add --save-model.")

    def model() -> bytes:
        with progress_bar("Training the model to save"):
            saved = refit(comparison, arguments.choose, arguments.threshold)
        _tell(f"Saving {saved.name}. {saved.note}".strip())
        return saved.to_bytes()

    def html() -> bytes:
        from ..report.html import report

        return report(comparison, arguments.report_rows)

    outputs: list[tuple[str | None, Callable[[], bytes]]] = [
        (arguments.save_model, model),
        (arguments.report, html),
        (arguments.leaderboard, lambda: to_csv(comparison.leaderboard.reset_index())),
        (arguments.predictions, lambda: to_csv(out_of_fold(comparison))),
        (arguments.script, lambda: script(comparison).encode()),
    ]
    _check_outputs([path for path, _ in outputs], [arguments.file, arguments.test])
    comparison = compare(arguments.file, **flags.compare_keywords(arguments))
    for path, contents in outputs:
        if path:
            _write(path, contents())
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


def _predict(arguments: Namespace) -> None:
    _check_outputs([arguments.output], [arguments.model, arguments.file])
    reading = validated(flags.given(arguments, flags.READING), Reading)
    with progress_bar("Scoring"):
        predictions = load_model(arguments.model).predictions(arguments.file, reading)
    for notice in predictions.notices:
        _tell(notice.text)
    contents = to_csv(predictions.table, predictions.reading)
    if arguments.output:
        _write(arguments.output, contents)
    else:
        sys.stdout.buffer.write(contents)
