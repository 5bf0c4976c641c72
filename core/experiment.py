"""One frozen description of an experiment. It drives the pages, links, the command line and cache keys."""

import hashlib
from collections import Counter
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from .errors import InputError
from .models.base import Model
from .models.registry import DEFAULT_MODELS, ModelInfo, model_info

MAX_SEED = 2**31 - 1
Action = Literal[
    "missing_target",
    "rare_class",
    "merged_labels",
    "duplicate_rows",
    "stand_ins",
    "wild_values",
    "heavy_tails",
    "missing_flags",
    "many_levels",
    "repeated_subjects",
    "time_order",
    "near_copies",
]
SplitKind = Literal["folds", "holdout", "group", "time"]
Metric = Literal[
    "accuracy",
    "balanced_accuracy",
    "precision",
    "recall",
    "f1",
    "mcc",
    "roc_auc",
    "average_precision",
    "log_loss",
    "brier",
]
Coordinate = Annotated[float, Meta(ge=-1e9, le=1e9)]

ALTERING_ACTIONS: tuple[Action, ...] = ("stand_ins", "wild_values", "heavy_tails")
MAX_MODELS = 20
MAX_EDITED_POINTS = 400


class Frozen(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Sample(Frozen, frozen=True, tag="sample"):
    name: str = "breast_cancer"


class Generated(Frozen, frozen=True, tag="generated"):
    name: str = "moons"
    params: dict[str, float] = {}


class Points(Frozen, frozen=True, tag="points"):
    """Two-dimensional data, edited point by point."""

    rows: Annotated[
        tuple[tuple[Coordinate, Coordinate, Annotated[str, Meta(max_length=40)]], ...],
        Meta(max_length=MAX_EDITED_POINTS),
    ]


class Upload(Frozen, frozen=True, tag="upload"):
    name: str
    sha256: str


Source = Sample | Generated | Points | Upload


class Reading(Frozen, frozen=True):
    """Overrides of the guesses about a file. None leaves a guess alone."""

    encoding: str | None = None
    delimiter: str | None = None  # one character, `tab` or `spaces`
    header_line: Annotated[int, Meta(ge=0)] | None = None  # 0: there is no header
    data_line: Annotated[int, Meta(ge=1)] | None = None
    decimal: Literal["point", "comma"] | None = None
    dates: Literal["day_first", "month_first"] | None = None
    sheet: str | None = None


class Data(Frozen, frozen=True):
    source: Source = Sample()
    test: Upload | None = None
    reading: Reading = Reading()
    target: str | None = None
    features: tuple[str, ...] | None = None
    types: dict[str, str] = {}  # by column; the choices are listed in data/columns/registry.py
    undo: tuple[Action, ...] = ()  # default actions of the audit that the user reversed
    group: str | None = None
    time: str | None = None


class Split(Frozen, frozen=True):
    kind: SplitKind = "folds"
    folds: Annotated[int, Meta(ge=2, le=20)] = 5
    repeats: Annotated[int, Meta(ge=1, le=20)] | None = None  # None: more for a small table
    holdout: Annotated[float, Meta(ge=0.05, le=0.9)] = 0.25


class ModelConfig(Frozen, frozen=True):
    id: str
    params: dict[str, Any] = {}
    name: str = ""  # the user's own name for it, which is then its key too

    @property
    def info(self) -> ModelInfo:
        return model_info(self.id)

    def build(self, seed: int = 0) -> Model:
        return self.info.build(self.params, seed)


class EvaluationProtocol(Frozen, frozen=True):
    """How every model is trained and scored."""

    split: Split = Split()
    seed: Annotated[int, Meta(ge=0, le=MAX_SEED)] = 0
    positive: str | None = None
    metric: Metric | None = None
    scale: bool = True
    balanced: bool = False
    tune: bool = False
    calibrate: bool = False


class Experiment(Frozen, frozen=True):
    data: Data = Data()
    models: Annotated[tuple[ModelConfig, ...], Meta(min_length=1, max_length=MAX_MODELS)] = tuple(
        ModelConfig(name) for name in DEFAULT_MODELS
    )
    protocol: EvaluationProtocol = EvaluationProtocol()

    def __post_init__(self) -> None:
        for config in self.models:
            config.build()

    @property
    def data_to_audit(self) -> Data:
        """With scaling off, numbers reach the models exactly as they were written."""
        if self.protocol.scale:
            return self.data
        return msgspec.structs.replace(self.data, undo=(*self.data.undo, *ALTERING_ACTIONS))

    @property
    def configs(self) -> dict[str, ModelConfig]:
        keys = model_keys([config.name or config.id for config in self.models])
        return dict(zip(keys, self.models, strict=True))


def model_keys(ids: list[str]) -> list[str]:
    """`knn`, then `knn_2` and so on for a model that is added again."""
    seen: Counter[str] = Counter()
    keys = []
    for name in ids:
        seen[name] += 1
        keys.append(name if seen[name] == 1 else f"{name}_{seen[name]}")
    return keys


def validated[T](values: object, kind: type[T]) -> T:
    """Build `kind` from plain values, checking every type and range."""
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).partition(" - at `$")
        name = path.rstrip("`").rpartition(".")[2]
        raise InputError(f"The setting {name} cannot be used: {problem}." if name else problem) from None


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="deterministic")).hexdigest()
