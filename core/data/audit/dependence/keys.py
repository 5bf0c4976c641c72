"""The evidence on one candidate key: a column, or several, whose values might tell subjects apart."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ....arrays import Ints
from ....caching import cached_property
from .likeness import Likeness
from .names import suggests_subjects
from .survey import Survey, kappa

MIN_PAIRS = 8
SIGMAS = 3
SLIGHT = 0.1  # the least likeness that counts
NEARLY_ALWAYS = 0.9
EQUAL_SIZES = 0.8  # of the groups have one size
DENSE = 1.1  # numbers in the range for each one in use
SCHEDULE_PAIRS = 12  # pairs that chance would give the same visit
SCHEDULE_SLIPS = 0.02
STRANGERS = 1 / 3  # of the label agreement within subjects; pairs with less are of different subjects


class Key:
    def __init__(self, survey: Survey, columns: tuple[int, ...]) -> None:
        self.survey = survey
        self.columns = columns
        self.likeness = Likeness(survey.sample, columns)
        self.named = len(columns) == 1 and suggests_subjects(survey.columns[columns[0]].name)

    # What the sample's pairs show.

    @property
    def shares_label(self) -> bool:
        return self.likeness.label >= max(SLIGHT, SIGMAS * self.likeness.error)

    @property
    def shares_label_uniquely(self) -> bool:
        """Whether rows share it more with their own key than with the next, unlike under a smooth effect."""
        return self.likeness.label_gain >= max(SLIGHT, SIGMAS * self.likeness.error)

    @property
    def fixes_label(self) -> bool:
        return self.likeness.label >= NEARLY_ALWAYS

    @property
    def resemblance(self) -> float:
        """The mean likeness in the other columns."""
        return self._mean_likeness(self.survey.measured)

    @property
    def varying_resemblance(self) -> float:
        """The same without columns that the key fixes, as a branch does its region."""
        return self._mean_likeness(self.survey.measured & (self.likeness.matches < NEARLY_ALWAYS))

    def _mean_likeness(self, among: NDArray[np.bool_]) -> float:
        others = np.flatnonzero(among)
        others = others[others != self.columns[0]]
        return float(self.likeness.columns[others].clip(0).mean()) if len(others) else 0

    @property
    def synonyms(self) -> list[int]:
        """The columns that make about the same groups, as a postcode does with its area's population."""
        as_varied = self.survey.sample.distinct >= NEARLY_ALWAYS * len(self.likeness.sizes)
        return list(np.flatnonzero(as_varied & (self.likeness.matches >= NEARLY_ALWAYS)).tolist())

    @property
    def scheduled(self) -> bool:
        """Whether some column, such as a visit's number, recurs between the groups but never within one."""
        likeness = self.likeness
        recurs = likeness.control_matches * len(likeness) >= SCHEDULE_PAIRS
        return bool((recurs & (likeness.matches <= SCHEDULE_SLIPS * likeness.control_matches)).any())

    @property
    def interlocked(self) -> bool:
        """Whether each of the key's columns follows in part from the rest, as among a subject's rows."""
        for column in self.columns:
            rest = Likeness(self.survey.sample, tuple(other for other in self.columns if other != column))
            if len(rest) < MIN_PAIRS:
                return False
            by_chance = rest.control_matches[column]
            if rest.matches[column] - by_chance < max(SLIGHT * (1 - by_chance), rest.error):
                return False
        return True

    def extended(self) -> Key:
        """With each further column that is constant within a subject, and so parts only strangers."""
        likeness = self.likeness
        sample = likeness.sample
        excess = likeness.matches - likeness.control_matches
        parting = self.survey.measured & (likeness.matches < 1) & (excess > SIGMAS * likeness.error / 2)
        labels = sample.y[likeness.rows]
        partners = sample.y[likeness.partners]
        for column in sorted(np.flatnonzero(parting).tolist(), key=lambda column: -excess[column]):
            same = sample.places[column, likeness.rows] == sample.places[column, likeness.partners]
            if kappa(labels[~same], partners[~same]) < STRANGERS * kappa(labels[same], partners[same]):
                key = Key(self.survey, (*self.columns, column))
                if len(key.likeness) >= MIN_PAIRS:
                    return key.extended()
        return self

    # What all the rows show, which costs more.

    @cached_property
    def _groups(self) -> Ints:
        return group_numbers([self.survey.values(column) for column in self.columns])

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self._groups)

    @property
    def repeated_share(self) -> float:
        return float(self.sizes[self.sizes > 1].sum() / len(self.survey))

    @property
    def contiguous(self) -> bool:
        return bool(np.count_nonzero(np.diff(self._groups)) + 1 == len(self.sizes))

    @property
    def equal_sizes(self) -> bool:
        return bool(np.bincount(self.sizes)[2:].max(initial=0) >= EQUAL_SIZES * len(self.sizes))

    @cached_property
    def is_code(self) -> bool:
        """Text, or whole numbers that were handed out in turn, as against something measured."""
        column = self.columns[0]
        guess = self.survey.guesses[column]
        if len(self.columns) > 1 or guess in ("date", "text"):
            return False
        if self.named or not self.survey.numeric[column] or guess == "identifier":
            return True
        values = pd.Series(self.survey.values(column)).dropna()
        dense = values.max() - values.min() < DENSE * values.nunique()
        return not (values % 1).any() and bool(dense or self.contiguous)


def group_numbers(columns: list[NDArray[Any]]) -> Ints:
    """A number for each mix of values, from 0 in order of appearance. A row with none stands alone."""
    groups = np.zeros(len(columns[0]), np.int64)
    blank = np.ones(len(groups), np.bool_)
    for values in columns:
        codes = pd.factorize(values)[0]
        blank &= codes < 0
        groups = pd.factorize(groups * (codes.max() + 2) + codes)[0]
    if blank.any():
        groups = pd.factorize(np.where(blank, -1 - np.arange(len(groups)), groups))[0]
    return groups
