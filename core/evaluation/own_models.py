"""A user's own estimator among an experiment's models."""

from typing import Any

from ..errors import InputError
from ..execution import IMPORT_LOCK
from ..experiment import ModelConfig
from ..models.base import Model
from ..models.own import OwnModel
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
    def info(self) -> ModelInfo:
        about = f"your own {type(self.estimator).__name__}"
        return ModelInfo(self.name, OwnModel, about, OWN_COST, default=False, family="own")

    def build(self, seed: int = 0) -> Model:
        return OwnModel(estimator=self.estimator, random_state=seed)

    def __reduce__(self) -> tuple[Any, tuple[str, Any]]:
        return estimator_config, (self.name, self.estimator)


def estimator_config(name: str, estimator: Any) -> ModelConfig:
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
    try:
        vars(config)["_estimator"] = clone(estimator)
    except (TypeError, RuntimeError, AttributeError) as error:
        raise InputError(
            f"{quoted(name)} cannot be cloned for each fold: {error}", setting="models"
        ) from None
    return config


def _is_classifier(estimator: Any) -> bool:
    """One that does not say what it is gets the benefit of the doubt."""
    if not all(hasattr(estimator, method) for method in ("fit", "predict", "get_params")):
        return False
    try:
        return estimator.__sklearn_tags__().estimator_type in ("classifier", None)
    except AttributeError:
        return True
