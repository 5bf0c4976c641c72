"""A setting, described once: its form field, its flag and its check all come from here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any, Literal

from .errors import InputError
from .text import listed, quoted


@dataclass(frozen=True)
class Setting:
    """A default of None means that the value is chosen from the data."""

    default: Any
    label: str
    help: str
    low: float = 0
    high: float = 1e9
    kind: Literal["number", "whole", "shares"] = "number"
    choices: tuple[str, ...] = ()
    general: bool = False  # many models have it, so it is listed after their own settings

    def checked(self, name: str, value: Any) -> Any:
        if value is None and self.default is None:
            return None
        if self.choices:
            if value not in self.choices:
                raise InputError(f"{name} must be one of {', '.join(self.choices)}, not {quoted(value)}.")
            return value
        if self.kind != "shares":
            return self._number(name, value)
        if isinstance(value, str | Real):
            raise InputError(f"{name} must be a list with one share for each class, not {quoted(value)}.")
        return [self._number(name, share) for share in value]

    def _number(self, name: str, value: Any) -> float:
        whole = self.kind == "whole"
        in_range = isinstance(value, Real) and not value < self.low and value <= self.high
        if not in_range or (whole and not float(value).is_integer()):
            noun = "whole number" if whole else "number"
            raise InputError(
                f"{name} must be a {noun} from {self.low:,.10g} to {self.high:,.10g}, not {quoted(value)}."
            )
        return int(value) if whole else float(value)


def setting(default: Any, label: str, help: str, **limits: Any) -> Any:
    """A dataclass field that users can set."""
    return field(default=default, metadata={"setting": Setting(default, label, help, **limits)})


def settings_of(owner: Any) -> dict[str, Setting]:
    """A dataclass's settings, with the general ones last."""
    settings = {f.name: f.metadata["setting"] for f in fields(owner) if "setting" in f.metadata}
    return dict(sorted(settings.items(), key=lambda item: item[1].general))


def checked(settings: Mapping[str, Setting], values: Mapping[str, Any], owner: str) -> dict[str, Any]:
    for name in values:
        if name not in settings:
            raise InputError(
                f"{owner} has no setting {quoted(name)}; it has {listed(settings, 20) or 'none'}."
            )
    return {name: settings[name].checked(f"{owner}'s {name}", value) for name, value in values.items()}
