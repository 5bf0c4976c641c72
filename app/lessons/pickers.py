"""The choices that the teaching pages share: which classes, which model and which two coordinates."""

from collections.abc import Iterable

from clflab.core.boundaries.plane import DRAWN_POINTS, MAX_ROWS, Plane, make_plane
from clflab.core.boundaries.study import REST, Study, make_study, two_classes
from clflab.core.data.dataset import Dataset
from clflab.core.experiment import EvaluationProtocol, ModelConfig, Points
from clflab.core.models.registry import BASELINE_ID, MODELS
from clflab.core.wording.settings import model_names

from .. import state
from ..components.widgets import choice, row
from ..jobs.waiting import computed

CLASSIFIERS = tuple(model_id for model_id in MODELS if model_id != BASELINE_ID)


def protocol() -> EvaluationProtocol:
    """The part of the sidebar's protocol that lessons follow."""
    chosen = state.session().experiment.protocol
    return EvaluationProtocol(chosen.split, chosen.seed, scale=chosen.scale)


def _hand_made() -> bool:
    """Such points are all trained on and all drawn, so that adding one moves no other."""
    return isinstance(state.session().experiment.data.source, Points)


def study(dataset: Dataset | None = None, hold_out: bool = True) -> Study:
    return computed(make_study, dataset or state.dataset(), protocol(), hold_out and not _hand_made())


def positive() -> int:
    return state.dataset().class_number(state.session().experiment.protocol.positive)


def binary() -> Dataset:
    """The data as two classes, the positive one last."""
    dataset = state.dataset()
    classes = dataset.classes
    if len(classes) == 2:
        return computed(two_classes, dataset, positive(), None)
    with row():
        first = choice("One class", "class", {label: label for label in classes}, classes[positive()])
        others = {"": REST} | {label: label for label in classes if label != first}
        second = choice("Against", "against", others)
    return computed(two_classes, dataset, classes.index(first), classes.index(second) if second else None)


def config_of(model_id: str) -> ModelConfig:
    """With the sidebar's settings, if it is in the line-up."""
    line_up = state.session().experiment.models
    return ModelConfig(model_id, next((config.params for config in line_up if config.id == model_id), {}))


def models(model_ids: Iterable[str]) -> tuple[dict[str, str], dict[str, ModelConfig]]:
    """Names and settings by key: these models, and the line-up's further copies of them."""
    experiment = state.session().experiment
    configs = {model_id: ModelConfig(model_id) for model_id in model_ids}
    configs |= {key: config for key, config in experiment.configs.items() if config.id in configs}
    in_line_up = model_names(experiment)
    return {key: in_line_up.get(key, config.info.name) for key, config in configs.items()}, configs


def model(
    label: str, name: str, model_ids: Iterable[str], default: str = "logistic"
) -> tuple[str, ModelConfig]:
    names, configs = models(model_ids)
    key = choice(label, name, names, default, width=200)
    return names[key], configs[key]


def plane(whole: Study, max_rows: int = MAX_ROWS, drawn: int = DRAWN_POINTS) -> Plane:
    numbers = list(whole.numbers)
    axes = None
    if len(whole.columns) > 2 and len(numbers) >= 2:
        with row():
            offered = {"": "(a projection of all columns)"} | {name: name for name in numbers}
            if across := choice("Picture axes", "across", offered):
                others = {name: name for name in numbers if name != across}
                spread_out = (name for name in others if whole.numbers[name].has_many_values)
                axes = across, choice("And", "up", others, next(spread_out, None))
    return computed(make_plane, whole, axes, None if _hand_made() else drawn, max_rows)
