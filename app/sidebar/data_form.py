"""Choosing the data: the visitor's own, a sample, or a generator with its settings."""

from functools import partial

from clflab.core.data.builtin.generators import GENERATORS
from clflab.core.data.builtin.samples import SAMPLES
from clflab.core.data.sources import source_name
from clflab.core.experiment import Generated, Points, Sample, Source, Upload

from .. import state
from ..choices import data_id
from ..components import show
from ..components.widgets import drawer, select, setting_field
from ..session import session


def render(source: Source) -> None:
    sources = _sources()
    select("Data", "source", data_id(source), _labels(sources), lambda key: state.use_source(sources[key]))
    if isinstance(source, Sample):
        show.note(SAMPLES[source.name].credit)
    elif isinstance(source, Generated):
        drawer("Generator settings", partial(_generator_settings, source))


def _sources() -> dict[str, Source]:
    """The visitor's own data first. A generator keeps the settings that it was left with."""
    visit = session()
    opened = [left.experiment.data.source for left in (*visit.shelf.values(), visit.choices)]
    own = [
        source
        for source in reversed(opened)
        if isinstance(source, Points) or (isinstance(source, Upload) and visit.holds(source))
    ]
    offered: list[Source] = [*own, *map(Sample, SAMPLES), *map(Generated, GENERATORS)]
    latest = {data_id(source): source for source in opened}
    return {data_id(source): latest.get(data_id(source), source) for source in offered}


def _labels(sources: dict[str, Source]) -> dict[str, str]:
    labels: dict[str, str] = {}
    for key, source in sources.items():
        label = source_name(source)
        if isinstance(source, Sample | Generated):
            label = f"{type(source).__name__}: {label}"
        while label in labels.values():  # two versions of one file
            label = f"{label} (earlier)"
        labels[key] = label
    return labels


def _generator_settings(source: Generated) -> None:
    for name, setting in GENERATORS[source.name].settings.items():
        value = source.params.get(name, setting.default)
        setting_field(f"generator {source.name} {name}", setting, value, partial(_regenerate, source, name))


def _regenerate(source: Generated, name: str, value: float | None) -> None:
    params = {key: given for key, given in (source.params | {name: value}).items() if given is not None}
    state.change_data(source=Generated(source.name, params))
