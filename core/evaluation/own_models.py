"""A user's own estimator among an experiment's models."""

from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from ..data.dataset import Dataset
from ..errors import InputError
from ..execution import IMPORT_LOCK
from ..experiment import Experiment, ModelConfig
from ..models.base import Model
from ..models.own import OwnModel
from ..models.parts.own_table import TableLayout
from ..models.registry import ModelInfo
from ..text import quoted

OWN_ID = "own"
OWN_COST = 20


class EstimatorConfig(ModelConfig, frozen=True, dict=True):
    """The estimator is held outside the fields, so no JSON, link or share can carry it."""

    @property
    def estimator(self) -> Any:
        return vars(self)["_estimator"]

    @property
    def layout(self) -> TableLayout | None:
        layout: TableLayout | None = vars(self)["_layout"]
        return layout

    @property
    def info(self) -> ModelInfo:
        about = f"your own {type(self.estimator).__name__}"
        return ModelInfo(self.name, OwnModel, about, OWN_COST, default=False, family="own")

    def build(self, seed: int = 0) -> Model:
        return OwnModel(estimator=self.estimator, layout=self.layout, random_state=seed)

    def __reduce__(self) -> tuple[Any, ...]:
        return estimator_config, (self.name, self.estimator, self.layout)


def estimator_config(name: str, estimator: Any, layout: TableLayout | None = None) -> ModelConfig:
    """It holds a clone, so the user's object is never fitted and later changes to it change nothing."""
    with IMPORT_LOCK:
        from sklearn.base import clone

    if isinstance(estimator, type):
        raise InputError(
            f"{quoted(name)} is a class; give an instance, as in {estimator.__name__}().", setting="models"
        )
    if not _is_classifier(estimator):
        raise InputError(
            f"{quoted(name)} is not a scikit-learn classifier; give a classifier, a pipeline that ends in "
            "one, or a model's id.",
            setting="models",
        )
    config = EstimatorConfig(OWN_ID, name=name)
    vars(config)["_layout"] = layout
    try:
        vars(config)["_estimator"] = clone(estimator)
    except (TypeError, RuntimeError, AttributeError) as error:
        raise InputError(
            f"{quoted(name)} cannot be cloned for each fold: {error}", setting="models"
        ) from None
    return config


def with_table_layout(experiment: Experiment, dataset: Dataset, given: object) -> Experiment:
    """Tell the user's pipelines how their table looks. `given` is the data as it was handed in."""
    if not any(isinstance(config, EstimatorConfig) for config in experiment.models):
        return experiment
    layout = TableLayout(
        _example(experiment, dataset, given),
        [name for name, type_name in dataset.features.types.items() if type_name == "text"],
    )
    models = tuple(
        estimator_config(config.name, config.estimator, layout)
        if isinstance(config, EstimatorConfig)
        else config
        for config in experiment.models
    )
    return replace(experiment, models=models)


def _example(experiment: Experiment, dataset: Dataset, given: object) -> pd.DataFrame:
    """A row of the user's own frame, without what they left out; failing that, of the audited columns."""
    if not isinstance(given, pd.DataFrame) or not set(dataset.columns) <= set(map(str, given.columns)):
        return dataset.features.frame(np.arange(1))[dataset.columns]
    data = experiment.data
    audited_out = (
        [] if data.features else [name for name in dataset.excluded if data.types.get(name) != "ignore"]
    )
    return given.iloc[:1].loc[:, given.columns.astype(str).isin([*dataset.columns, *audited_out])].copy()


def _is_classifier(estimator: Any) -> bool:
    """One that does not say what it is gets the benefit of the doubt."""
    if not all(hasattr(estimator, method) for method in ("fit", "predict", "get_params")):
        return False
    try:
        return estimator.__sklearn_tags__().estimator_type in ("classifier", None)
    except AttributeError:
        return True
