"""Subjects with several rows each, as against categories that have an effect.

Rows of one category share only its effect on the label. Rows of one subject are alike in their other
columns too, or always share the label, or follow a schedule of visits.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from .keys import MIN_PAIRS, SLIGHT, Key
from .names import suggests_category, suggests_subjects
from .survey import Survey

MIN_SUBJECTS = 6
SOME_SUBJECTS = 10
MANY_SUBJECTS = 20  # fewer could well be the levels of a category, so more evidence is asked for
FEW_VISITS = 30  # and so could groups with more rows than this
VERY_FEW_VISITS = 12
MAX_CANDIDATES = 6
SEED_COLUMNS = 4
CODE_PREFERENCE = 0.25
# Shares of the rows.
LARGEST_GROUP = 0.5
LARGEST_MEASURED_GROUP = 0.1
REPEATED = 0.5
REPEATED_MEASURES = 0.7
NEARLY_ALL = 0.95
# Grades of likeness.
CLEAR = 0.25
STRONG = 0.4
VERY_STRONG = 0.7


@dataclass(frozen=True)
class Subjects:
    columns: tuple[str, ...]
    is_code: bool  # the one column only names the subjects, and measures nothing about them
    contiguous: bool  # each subject's rows stand together
    complete: bool  # nearly every row shares its subject with another


def find_subjects(survey: Survey) -> Subjects | None:
    singles = _most_promising([Key(survey, (column,)) for column in _candidates(survey)])
    keys = [key for key in singles if _tells_subjects(key)]
    # Whole numbers with no gaps may be ages, and so only part of the key.
    if not any(key.named or key.contiguous or not survey.numeric[key.columns[0]] for key in keys):
        keys += [key for key in _composites(survey, singles) if _tells_subjects(key)]
    if not keys:
        return None
    best = max(keys, key=_strength)
    names = tuple(survey.columns[column].name for column in best.columns)
    return Subjects(names, best.is_code, best.contiguous, best.repeated_share >= NEARLY_ALL)


def _candidates(survey: Survey) -> list[int]:
    """Columns with enough repeated values, that are named like a key or whose equal values share labels."""
    sample = survey.sample
    pairs = len(sample.y) - sample.distinct
    undated = np.not_equal(survey.guesses, "date")
    repeating = np.flatnonzero((pairs >= MIN_PAIRS) & (sample.distinct >= MIN_SUBJECTS) & undated).tolist()
    if not repeating:
        return []
    telling = sample.tied_labels >= np.maximum(SLIGHT / 2, 2 / np.sqrt(np.maximum(pairs, 1)))
    return [
        column for column in repeating if telling[column] or suggests_subjects(survey.columns[column].name)
    ]


def _most_promising(keys: list[Key]) -> list[Key]:
    keys = [key for key in keys if len(key.likeness) >= MIN_PAIRS and (key.named or key.shares_label)]
    keys.sort(key=lambda key: (key.named, key.likeness.label + key.likeness.label_gain), reverse=True)
    return keys[:MAX_CANDIDATES]


def _composites(survey: Survey, singles: list[Key]) -> list[Key]:
    """Keys made of columns that are constant within a subject, such as age, sex and height."""
    distinct = survey.sample.distinct
    repeated = np.flatnonzero(survey.measured & (distinct <= REPEATED_MEASURES * len(survey.sample.y)))
    # Such columns need not be telling alone, so the most varied are tried in twos as well.
    varied = repeated[np.argsort(-distinct[repeated], kind="stable")][:SEED_COLUMNS].tolist()
    doubles = [Key(survey, pair) for pair in combinations(varied, 2)]
    seeds = _most_promising([key for key in singles + doubles if key.shares_label_uniquely])
    return [key for seed in seeds if len((key := seed.extended()).columns) > 1]


def _strength(key: Key) -> tuple[bool, float]:
    return key.named, key.likeness.label + key.resemblance + (CODE_PREFERENCE if key.is_code else 0)


def _tells_subjects(key: Key) -> bool:
    if key.named:
        telling = _named_key_tells(key)
    elif not (key.shares_label_uniquely or key.fixes_label or key.resemblance >= CLEAR):
        return False  # the usual case, settled on the sample alone
    else:
        telling = _code_tells(key) if key.is_code else _measurements_tell(key)
    return (
        telling and len(key.sizes) >= MIN_SUBJECTS and int(key.sizes.max()) <= LARGEST_GROUP * len(key.survey)
    )


def _named_key_tells(key: Key) -> bool:
    """A column named like a subject needs only some sign that its rows belong together."""
    alike = key.resemblance >= SLIGHT + key.likeness.error
    return alike or key.scheduled or key.fixes_label or (_many(key) and key.shares_label)


def _code_tells(key: Key) -> bool:
    """A column of names or codes might be a category."""
    if key.repeated_share < REPEATED:
        return key.fixes_label and key.resemblance >= STRONG
    if len(key.sizes) >= SOME_SUBJECTS and key.varying_resemblance >= VERY_STRONG:
        return True
    if not _many(key):
        enough = len(key.sizes) >= 2 * len(np.unique(key.survey.sample.y))
        least = CLEAR if len(key.sizes) >= SOME_SUBJECTS and key.fixes_label else STRONG
        return enough and (key.scheduled or key.fixes_label) and key.varying_resemblance >= least
    alike = key.resemblance >= CLEAR
    if key.scheduled or (key.fixes_label and (alike or key.likeness.label_gain >= STRONG)):
        return True
    if _named_as_category(key):
        return False
    if not _few_visits(key):
        return key.varying_resemblance >= STRONG
    regular = (key.equal_sizes or key.contiguous) and len(key.survey) <= VERY_FEW_VISITS * len(key.sizes)
    return alike or (regular and key.shares_label_uniquely)


def _measurements_tell(key: Key) -> bool:
    """Strangers can share measurements, and measurements can have a real effect."""
    if not _many(key) or key.repeated_share < REPEATED_MEASURES:
        return False
    if key.sizes.max() > LARGEST_MEASURED_GROUP * len(key.survey):
        return False
    if not (_few_visits(key) or key.equal_sizes or key.contiguous or key.varying_resemblance >= STRONG):
        return False
    gain = key.likeness.label_gain
    if key.varying_resemblance >= VERY_STRONG or (key.equal_sizes and gain >= VERY_STRONG):
        return True
    if _named_as_category(key):
        return False
    # Numbers whose order says nothing about the label may be codes after all.
    unordered = len(key.columns) == 1 and key.likeness.label - gain < SLIGHT
    least = CLEAR if unordered and key.repeated_share >= NEARLY_ALL else STRONG
    telling = (
        (key.equal_sizes and _few_visits(key) and key.shares_label_uniquely)
        or (key.fixes_label and gain >= VERY_STRONG)
        or (key.shares_label_uniquely and gain >= CLEAR and key.resemblance >= least)
    )
    return telling and (len(key.columns) == 1 or key.interlocked)


def _named_as_category(key: Key) -> bool:
    return any(suggests_category(key.survey.columns[column].name) for column in key.synonyms)


def _many(key: Key) -> bool:
    return len(key.sizes) >= MANY_SUBJECTS


def _few_visits(key: Key) -> bool:
    return len(key.survey) <= FEW_VISITS * len(key.sizes)
