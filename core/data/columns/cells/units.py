"""Units of measurement, and the conversions between them that are certain."""

import re

PERCENT = "%"
CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|kr\.?|zł|Kč|元|円)"  # for Arrow's patterns
_CURRENCY_NAMES = {"usd": "$", "us$": "$", "eur": "€", "gbp": "£", "inr": "₹", "kr.": "kr"} | dict.fromkeys(
    ["jpy", "cny", "rmb", "元", "円"], "¥"
)
_MONEY = re.compile(r"[a-z]{0,2}[$¢-¥₠-₿]|chf|kr|zł|kč")
# Each unit's spellings, and its size in the first unit of its kind.
_KINDS: tuple[dict[str, float], ...] = (
    {
        "g gram grams 克": 1,
        "mg": 1e-3,
        "kg kgs kilo kilos kilogram kilograms 千克 公斤": 1e3,
        "lb lbs pound pounds": 453.59237,
        "oz": 28.349523125,
    },
    {
        "m metre metres meter meters 米": 1,
        "mm": 1e-3,
        "cm 厘米": 1e-2,
        "km kms 公里": 1e3,
        "in inch inches": 0.0254,
        "ft feet": 0.3048,
        "mi mile miles": 1609.344,
    },
    {"l litre litres liter liters": 1, "ml": 1e-3, "cl": 1e-2, "dl": 0.1},
    {
        "sec secs second seconds": 1,
        "ms": 1e-3,
        "min mins minute minutes": 60,
        "h hr hrs hour hours": 3_600,
        "day days": 86_400,
        "week weeks": 604_800,
    },
    {"month months": 1, "yr yrs year years 岁": 12},
)
_SIZES = {
    spelling: (kind, size)
    for kind, units in enumerate(_KINDS)
    for spellings, size in units.items()
    for spelling in spellings.split()
}


def unit_key(unit: str) -> str:
    return _CURRENCY_NAMES.get(unit.lower(), unit.lower())


def is_sign(unit: str) -> bool:
    """Whether it is a percent or currency sign, which people leave off freely."""
    return unit == PERCENT or bool(_MONEY.fullmatch(unit))


def is_measure(unit: str) -> bool:
    return unit in _SIZES


def could_multiply(unit: str) -> bool:
    """As the k of 12k does, so that a number without it is of another size."""
    return len(unit) == 1 or unit in ("mn", "bn", "mio", "mrd", "million", "billion", "thousand", "lakh")


def conversion(unit: str, wanted: str) -> float | None:
    """What to multiply by to get from one unit to another, if that is certain."""
    if unit == wanted:
        return 1.0
    if unit not in _SIZES or wanted not in _SIZES or _SIZES[unit][0] != _SIZES[wanted][0]:
        return None
    return _SIZES[unit][1] / _SIZES[wanted][1]
