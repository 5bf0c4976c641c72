"""One line of the audit for each thing that is done to the columns that are used."""

from collections.abc import Iterator

import numpy as np

from ...experiment import Data
from ...notices import Notice
from ...text import listed, quoted
from ..columns.category import CategoryFeature, has_many_levels
from ..columns.codes import holds_codes
from ..columns.codings.gaps import telling_gaps
from ..columns.codings.scaling import learn_scaling
from ..columns.column import Columns
from ..columns.date import DateFeature
from ..columns.number import NumberFeature
from ..columns.text import TextFeature
from ..features import Features
from .target import Labels

SENTENCES = {
    "merged_labels": "Merged different spellings of the same value in {}.",
    "numeric_codes": "Read {} as categories, since the numbers look like codes rather than amounts.",
    "stand_ins": "Read a stand-in, such as -999 or an impossible 0, as missing in {}.",
    "wild_values": "Held wild values in {} to the range of the other training values.",
    "heavy_tails": "Put {} on a log scale, since the values span orders of magnitude.",
    "missing_flags": "Added a “was missing” column for {}, where the gaps are commoner in some classes.",
    "many_levels": "Gave the many levels of {} a learned score, if training rows show that it helps.",
    "calendar_parts": (
        "Used the weekday, the month and any time of day in {}, and the days between dates, if training rows "
        "show that they help."
    ),
    "text_words": "Gave the words of {} a learned score, if training rows show that it helps.",
}


def treatment_notices(columns: Columns, features: Features, labels: Labels, data: Data) -> list[Notice]:
    treated = [*_by_type(columns, features, data), *_by_values(features, labels, data)]
    notices = []
    for code, sentence in SENTENCES.items():
        if names := tuple(name for treatment, name in treated if treatment == code):
            notices.append(Notice(code, sentence.format(listed(map(quoted, names))), names))
    return notices


def _by_type(columns: Columns, features: Features, data: Data) -> Iterator[tuple[str, str]]:
    for feature in features.schema.features:
        name = feature.name
        guessed = name not in data.types
        if isinstance(feature, NumberFeature):
            if feature.stand_ins:
                yield "stand_ins", name
        elif isinstance(feature, DateFeature) and not feature.counted:
            yield "calendar_parts", name
        elif isinstance(feature, TextFeature) and guessed:
            yield "text_words", name
        elif isinstance(feature, CategoryFeature):
            column = columns[name]
            if column.categories(merge="merged_labels" not in data.undo).merged:
                yield "merged_labels", name
            if guessed and column.numeric and not column.declared_category and holds_codes(column):
                yield "numeric_codes", name
            counts = np.bincount(features.stored(name), minlength=len(feature.levels) + 1)
            if "many_levels" not in data.undo and has_many_levels(counts):
                yield "many_levels", name


def _by_values(features: Features, labels: Labels, data: Data) -> Iterator[tuple[str, str]]:
    """What a model trained on all rows would do. Each fold decides again from its own training rows."""
    names = features.schema.scaled
    rows = np.arange(len(features))
    scaling, gap_counts = learn_scaling(features.numbers, rows, len(names), True, data.undo)
    for place in np.flatnonzero(scaling.contained).tolist():
        yield "wild_values", names[place]
    for place in np.flatnonzero(scaling.log_unit).tolist():
        yield "heavy_tails", names[place]
    if "missing_flags" not in data.undo:
        for place in telling_gaps(features.numbers, rows, gap_counts, labels.y, len(labels.classes)):
            yield "missing_flags", names[place]
