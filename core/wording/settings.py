"""Models' names and settings as people read them."""

from collections.abc import Mapping

from ..experiment import Experiment, ModelConfig
from ..text import listed


def in_words(config: ModelConfig) -> str:
    """The settings that were given, under their labels: `Neighbours k: 3; Learning rate: 0.1`."""
    settings = config.info.settings
    return "; ".join(
        f"{settings[name].label}: {value_in_words(value)}" for name, value in config.params.items()
    )


def model_names(experiment: Experiment) -> dict[str, str]:
    """Display names by key. Where a model appears twice, its settings tell the two apart."""
    unnamed = [config.id for config in experiment.models if not config.name]
    names: dict[str, str] = {}
    for key, config in experiment.configs.items():
        name = config.name or config.info.name
        if config.params and not config.name and unnamed.count(config.id) > 1:
            name = f"{name} ({_in_brief(config.params)})"
        names[key] = f"{name} {key.rpartition('_')[2]}" if name in names.values() else name
    return names


def _in_brief(params: Mapping[str, object]) -> str:
    """Short enough to follow a model's name: `k=3, rate=0.1`."""
    return ", ".join(f"{name}={value_in_words(value)}" for name, value in params.items())


def value_in_words(value: object) -> str:
    if value is None:
        return "automatic"
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, list | tuple):
        return listed(map(value_in_words, value))
    return f"{value:g}" if isinstance(value, float) else str(value)
