"""The flags of `clflab compare` and `clflab predict`. Models' settings come from the registry."""

import argparse
import json
from typing import Any, NoReturn, get_args

from clflab.core.data.columns.registry import TYPE_CHOICES
from clflab.core.errors import InputError
from clflab.core.experiment import Action, Metric, SplitKind
from clflab.core.models.registry import MODELS
from clflab.core.text import quoted

FILE_HELP = "delimited text, a workbook, Parquet, ARFF or LIBSVM, packed or not"
READING: dict[str, dict[str, Any]] = {
    "encoding": {"help": "such as utf-8, cp1252 or gb18030"},
    "delimiter": {"help": "one character, tab or spaces"},
    "header_line": {"type": int, "metavar": "N", "help": "the line with the column names; 0 for none"},
    "data_line": {"type": int, "metavar": "N", "help": "the first line of data"},
    "decimal": {"choices": ("point", "comma")},
    "dates": {"choices": ("day_first", "month_first")},
    "sheet": {"help": "a workbook's sheet, by name"},
}
_MANY: dict[str, Any] = {"nargs": "+", "action": "extend"}
_SWITCH: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
KEYWORDS: dict[str, dict[str, Any]] = {
    "target": {"metavar": "COL", "help": "the column to predict; guessed if absent"},
    "positive": {"metavar": "CLASS", "help": "the class to find; by default the rarest"},
    "features": _MANY | {"metavar": "COL", "help": "use exactly these columns, parted by commas or spaces"},
    "models": _MANY | {"metavar": "ID", "help": "see below; name one twice to compare its settings"},
    "params": _MANY
    | {"metavar": "MODEL.SETTING=VALUE", "help": 'such as knn.k=1, or JSON such as {"knn": {"k": 1}}'},
    "test": {"metavar": "FILE", "help": "a second table to test on, in place of cross-validation"},
    "split": {"choices": get_args(SplitKind)},
    "folds": {"type": int, "metavar": "N", "help": "default 5"},
    "repeats": {"type": int, "metavar": "N", "help": "default 3 under 2,000 rows, else 1"},
    "holdout": {"type": float, "metavar": "SHARE", "help": "test once, on this share of the rows"},
    "group": {"metavar": "COL", "help": "keep each of this column's groups on one side"},
    "time": {"metavar": "COL", "help": "train only on rows that are earlier in this column"},
    "seed": {"type": int, "metavar": "N", "help": "default 0"},
    "metric": {
        "choices": get_args(Metric),
        "metavar": "NAME",
        "help": f"rank by one of {', '.join(get_args(Metric))}",
    },
    "scale": _SWITCH | {"help": "standardise numeric columns (the default)"},
    "balanced": _SWITCH | {"help": "weight the classes equally"},
    "tune": _SWITCH | {"help": "tune each model's main setting inside the training folds"},
    "calibrate": _SWITCH | {"help": "give probabilities to models that have none"},
    "types": _MANY | {"metavar": "COL=TYPE", "help": f"one of {', '.join(TYPE_CHOICES)}"},
    "undo": _MANY
    | {
        "choices": get_args(Action),
        "metavar": "ACTION",
        "help": f"reverse the audit's {', '.join(get_args(Action))}",
    },
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}; see `{self.prog} --help`.")


def parser() -> argparse.ArgumentParser:
    top = _Parser(prog="clflab")
    commands = top.add_subparsers(dest="command", required=True)
    models = "\n".join(f"  {name:21}{', '.join(info.settings)}" for name, info in MODELS.items())
    compare = commands.add_parser(
        "compare",
        epilog=f"models and their settings:\n{models}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    compare.add_argument("file", help=FILE_HELP)
    _add(compare, "the comparison", KEYWORDS)
    output = compare.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="print JSON in place of text")
    output.add_argument("--report", metavar="OUT.html", help="a report that opens offline")
    output.add_argument("--report-rows", action="store_true", help="put the misclassified rows in it")
    output.add_argument("--leaderboard", metavar="OUT.csv")
    output.add_argument("--predictions", metavar="OUT.csv", help="each row's held-out predictions")
    output.add_argument("--script", metavar="OUT.py", help="a script that gives the same numbers")
    output.add_argument("--save-model", metavar="OUT.json", help="the recommended model, trained on all rows")
    output.add_argument("--choose", metavar="ID", help="the model to save and report on instead")
    output.add_argument(
        "--threshold", type=float, metavar="T", help="that model's threshold for the positive class"
    )

    predict = commands.add_parser("predict")
    predict.add_argument("model", metavar="MODEL.json")
    predict.add_argument("file", help=FILE_HELP)
    predict.add_argument("--output", metavar="OUT.csv", help="by default, standard output")
    predict.add_argument(
        "--reasons", action="store_true", help="add the three columns that do most for each prediction"
    )
    for command in (compare, predict):
        _add(command, "reading the file (each is guessed if absent)", READING)
    return top


def _add(command: argparse.ArgumentParser, title: str, flags: dict[str, dict[str, Any]]) -> None:
    group = command.add_argument_group(title)
    for name, options in flags.items():
        group.add_argument(_flag(name), **options)


def _flag(setting: str) -> str:
    return f"--{setting.replace('_', '-')}"


def flag_for(setting: str | None, command: str) -> str | None:
    """The flag that an error's setting stands for, if this command has it."""
    offered = [*READING, *KEYWORDS, "threshold"] if command == "compare" else list(READING)
    return _flag(setting) if setting in offered else None


def given(arguments: argparse.Namespace, flags: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name in flags if (value := getattr(arguments, name)) is not None}


def compare_keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    keywords: dict[str, Any] = given(arguments, KEYWORDS) | {"reading": given(arguments, READING)}
    for name in ("features", "models"):
        # Names that hold commas can still be given, as separate words.
        if len(words := getattr(arguments, name) or []) == 1:
            keywords[name] = [word.strip() for word in words[0].split(",")]
    keywords["types"] = dict(_assignment(text, "COLUMN=TYPE") for text in keywords.get("types", []))
    keywords["params"] = _params(keywords.get("params", []))
    return keywords


def _assignment(text: str, form: str) -> tuple[str, str]:
    name, _, value = text.rpartition("=")
    if not name:
        raise InputError(f"{quoted(text)} cannot be read; write it as {form}.")
    return name, value


def _params(texts: list[str]) -> dict[str, Any]:
    params: dict[str, Any] = {}
    for text in texts:
        if isinstance(whole := _value(text), dict):
            params |= whole
        else:
            path, value = _assignment(text, "MODEL.SETTING=VALUE")
            model, _, name = path.partition(".")
            params.setdefault(model, {})[name] = _value(value)
    return params


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
