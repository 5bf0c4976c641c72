"""Numbers in another table that are written differently from the training table's."""

from collections.abc import Callable

import numpy as np

from ...arrays import Floats, Mask
from .base import Doubt
from .cells.numerals import NO_UNIT
from .cells.raw import Numbers, RawColumn
from .cells.spelling import truth
from .cells.units import PERCENT, conversion, is_sign
from .usual import Usual

MIN_FRACTIONS = 5  # so many values of at most 1, where percentages were larger, are no coincidence
CODE = "other_unit"


def settled_numbers(column: RawColumn, unit: str | None, usual: Usual | None) -> tuple[Numbers, list[Doubt]]:
    """The training range settles what the cells leave open: True for 1, and the decimal mark of 1.700."""
    if usual and (usual.low, usual.high) == (0, 1) and not column.numeric:
        return _with_answers(column), []
    numbers = column.read_numbers(unit or column.unit, column.decimal)
    if not usual or not column.numerals or column.shown_decimal:
        return numbers, []
    other = column.read_numbers(unit or column.unit, "comma" if column.decimal == "point" else "point")
    open_rows = column.numerals.ambiguous[column.codes]
    if usual.fits(other.values[open_rows]) and not usual.fits(numbers.values[open_rows]):
        return other, [Doubt(CODE, open_rows, "a number read with the other decimal mark")]
    return numbers, []


def _with_answers(column: RawColumn) -> Numbers:
    """A column of 0 and 1 that is now written as True and False, or as yes and no."""
    answers = np.array([truth(text) for text in column.distinct.texts.to_pylist()], np.float64)[column.codes]
    values = np.where(np.isnan(answers), column.numbers, answers)
    stray = np.isnan(values) & ~column.blank_rows
    return Numbers(values, stray if stray.any() else None)


def unit_doubts(column: RawColumn, unit: str | None) -> list[Doubt]:
    if not unit or not column.numerals:
        return []
    signs = _rows_in(column, lambda other: other != unit and is_sign(other))
    converted = _rows_in(column, lambda other: conversion(other, unit) not in (None, 1))
    return [
        Doubt(CODE, signs, "another currency or sign, not converted"),
        Doubt(CODE, converted, "another unit, converted"),
    ]


def settled_percentages(
    column: RawColumn, values: Floats, unit: str | None, usual: Usual
) -> tuple[Floats, list[Doubt]]:
    """Fractions as percentages where training had percentages, and the reverse."""
    if unit == NO_UNIT and column.numerals and max(-usual.low, usual.high) <= 1:
        percentages = _rows_in(column, lambda other: other == PERCENT)
        doubt = Doubt(CODE, percentages, "a percentage, converted to a fraction")
        return np.where(percentages, values / 100, values), [doubt]
    if unit != PERCENT or abs(usual.median) <= 1:
        return values, []
    bare = _rows_in(column, lambda other: other == NO_UNIT) & (np.abs(values) > 0)
    if not bare.any() or np.abs(values[bare]).max() > max(1, 1.5 * usual.high / 100):
        return values, []
    if bare.sum() < MIN_FRACTIONS and usual.fits(values[bare]):
        return values, [Doubt(CODE, bare, "what may be a fraction, read as a percentage")]
    return np.where(bare, values * 100, values), [Doubt(CODE, bare, "a fraction, converted to a percentage")]


def _rows_in(column: RawColumn, wanted: Callable[[str], bool]) -> Mask:
    """The rows whose unit passes a test."""
    if not column.numerals:
        return np.full(len(column.cells), wanted(NO_UNIT))
    by_unit = np.array([wanted(unit) for unit in column.numerals.units])
    return np.asarray((by_unit[column.numerals.unit_codes] & column.numerals.valid)[column.codes])
