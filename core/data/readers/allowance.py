"""How far a file may grow as it is unpacked."""

from dataclasses import dataclass

from ...errors import InputError
from ...limits import enforce, limit

# Tables seldom pack better than 20 to 1, while a file that is built to fill the memory packs 1,000 to 1.
MAX_GROWTH = 100
FREE_BYTES = 100_000_000  # any file may grow to this, however small it is
NUMBER_BYTES = 8


@dataclass(frozen=True)
class Allowance:
    file_bytes: int  # as the file was given, before any unpacking

    @property
    def max_bytes(self) -> int:
        return min(self._plausible_bytes, limit("unpacked_bytes"))

    @property
    def _plausible_bytes(self) -> int:
        return max(FREE_BYTES, MAX_GROWTH * self.file_bytes)

    def enforce(self, unpacked_bytes: int, numbers: int = 0) -> None:
        """`numbers` counts the cells that take next to no room in the file, but a float each in memory."""
        enforce("unpacked_bytes", unpacked_bytes, "The file has at least")
        if unpacked_bytes + NUMBER_BYTES * numbers > self._plausible_bytes:
            raise InputError(
                f"The file grows to over {MAX_GROWTH} times its size, and over {FREE_BYTES:,} bytes, once "
                "unpacked; save the table as plain CSV, without its longest cells."
            )
