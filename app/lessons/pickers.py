"""The choices that the teaching pages share: which classes, which model and which two coordinates."""

from collections.abc import Iterable

from clflab.core.boundaries.plane import Plane, make_plane
from clflab.core.boundaries.study import REST, Study, make_study, two_classes
from clflab.core.data.dataset import Dataset
from clflab.core.evaluation.comparison import model_names
from clflab.core.experiment import EvaluationProtocol, ModelConfig

from .. import state
from ..components.widgets import choice, row
from ..jobs.waiting import computed

MAX_AXES = 200


def protocol() -> EvaluationProtocol:
    """The part of the sidebar's protocol that lessons follow."""
    chosen = state.session().experiment.protocol
    return EvaluationProtocol(chosen.split, chosen.seed, scale=chosen.scale)


def study(dataset: Dataset | None = None) -> Study:
    return computed(make_study, dataset or state.dataset(), protocol())


def binary() -> Dataset:
    """The data as two classes, the positive one last."""
    dataset, chosen = state.dataset(), state.session().experiment.protocol.positive
    classes = dataset.classes
    # Labels that are the textbooks' own ±1 keep their signs.
    positive = (
        1 if chosen is None and classes in (["-1", "1"], ["-1", "+1"]) else dataset.class_number(chosen)
    )
    if len(classes) == 2:
        return computed(two_classes, dataset, positive, None)
    with row():
        first = choice("One class", "class", {label: label for label in classes}, classes[positive])
        second = choice(
            "Against", "against", {"": REST} | {label: label for label in classes if label != first}
        )
    return computed(two_classes, dataset, classes.index(first), classes.index(second) if second else None)


def model(label: str, name: str, kinds: Iterable[str], default: str = "logistic") -> tuple[str, ModelConfig]:
    """One of these kinds, with the sidebar's settings if it is in the line-up."""
    experiment, kinds = state.session().experiment, list(kinds)
    configs = {kind: ModelConfig(kind) for kind in kinds} | {
        key: e for key, e in experiment.configs.items() if e.id in kinds
    }
    names = {key: config.info.name for key, config in configs.items()} | model_names(experiment)
    key = choice(label, name, {key: names[key] for key in configs}, default)
    return names[key], configs[key]


def plane(whole: Study) -> Plane:
    numbers, axes = list(whole.numbers)[:MAX_AXES], None
    if len(whole.columns) > 2 and len(numbers) >= 2:
        with row():
            across = choice(
                "Picture axes",
                "across",
                {"": "(a projection of all columns)"} | {name: name for name in numbers},
            )
            if across:
                axes = across, choice("And", "up", {name: name for name in numbers if name != across})
    return computed(make_plane, whole, axes)
