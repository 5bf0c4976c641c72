"""The models that `compare` was given: ours by id, and the user's own estimators."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..errors import InputError
from ..evaluation.own_models import estimator_config
from ..experiment import MAX_MODELS, ModelConfig, model_keys
from ..models.registry import DEFAULT_MODELS, model_info
from ..settings import checked
from ..text import listed, quoted

type Models = Iterable[Any] | Mapping[str, Any]  # each is an id or a scikit-learn classifier


def as_list(values: Any) -> list[Any]:
    """One name or one estimator stands for a list of one. A pipeline can be iterated, but is one model."""
    is_single = isinstance(values, str) or hasattr(values, "fit") or not isinstance(values, Iterable)
    return [values] if is_single else list(values)


def model_configs(models: Models | None, params: Mapping[str, Mapping[str, Any]]) -> tuple[ModelConfig, ...]:
    line_up = _named(DEFAULT_MODELS if models is None else models)
    if not 1 <= len(line_up) <= MAX_MODELS:
        raise InputError(f"There are {len(line_up)} models; give from 1 to {MAX_MODELS}.", setting="models")
    keys = model_keys([name or model for name, model in line_up])
    if strays := [quoted(key) for key in params if key not in keys]:
        raise InputError(
            f"There are settings for {listed(strays)}, which is not among the models; add it or drop them.",
            setting="params",
        )
    if not all(isinstance(values, Mapping) for values in params.values()):
        raise InputError(
            'Each model\'s settings must be a mapping, as in {"knn": {"k": 1}}.', setting="params"
        )
    return tuple(
        _config(key, name, model, params.get(key, {}))
        for key, (name, model) in zip(keys, line_up, strict=True)
    )


def _named(models: Models) -> list[tuple[str, Any]]:
    """Each model with the user's name for it. One of ours needs none; an estimator takes its class's."""
    if not isinstance(models, Mapping):
        return [("" if isinstance(model, str) else _class_name(model), model) for model in as_list(models)]
    if not all(isinstance(name, str) and name.strip() for name in models):
        raise InputError("Each model's name must be some text.", setting="models")
    return [("" if name == model else name, model) for name, model in models.items()]


def _class_name(estimator: Any) -> str:
    """A pipeline goes by its last step."""
    if hasattr(estimator, "named_steps") and not isinstance(estimator, type):
        _, estimator = estimator.steps[-1]
    return str(getattr(estimator, "__name__", type(estimator).__name__))


def _config(key: str, name: str, model: Any, values: Mapping[str, Any]) -> ModelConfig:
    if isinstance(model, str):
        return ModelConfig(model, checked(model_info(model).settings, values, key), name)
    if values:
        raise InputError(f"{quoted(key)} is your own estimator; set its parameters on it.", setting="params")
    return estimator_config(key, model)
