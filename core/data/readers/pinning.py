"""Finding again the table that a stored result was computed on, where today's guesses give another."""

from contextlib import suppress

from msgspec.structs import replace

from ...errors import InputError
from ...experiment import Reading
from .reading import read_table


def pinned_reading(contents: bytes, reading: Reading, names: list[str], rows: int) -> Reading:
    """`reading`, with what must be fixed to give the first table that has these columns and enough rows."""
    try:
        guessed = read_table(contents, reading)
    except InputError:
        return reading
    is_open = len(guessed.sheets) > 1 and not reading.sheet
    for choice in [replace(reading, sheet=sheet) for sheet in guessed.sheets] if is_open else [reading]:
        with suppress(InputError):
            table = read_table(contents, choice) if is_open else guessed
            if len(table) >= rows and set(names) <= set(table.names):
                return choice
            # With both lines given, a header is the one row that was named.
            single = replace(choice, header_line=table.reading.header_line, data_line=table.reading.data_line)
            if len(table) >= rows and set(names) <= set(read_table(contents, single).names):
                return single
    return reading
