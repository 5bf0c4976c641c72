"""A model's settings as people read them."""

from collections.abc import Mapping

from ..experiment import ModelConfig
from ..text import listed


def in_words(config: ModelConfig) -> str:
    """The settings that were given, under their labels: `Neighbours k: 3; Learning rate: 0.1`."""
    settings = config.info.settings
    return "; ".join(
        f"{settings[name].label}: {value_in_words(value)}" for name, value in config.params.items()
    )


def in_brief(params: Mapping[str, object]) -> str:
    """Short enough to follow a model's name: `k=3, rate=0.1`."""
    return ", ".join(f"{name}={value_in_words(value)}" for name, value in params.items())


def value_in_words(value: object) -> str:
    if value is None:
        return "automatic"
    if isinstance(value, list | tuple):
        return listed(map(value_in_words, value))
    return f"{value:g}" if isinstance(value, float) else str(value)
