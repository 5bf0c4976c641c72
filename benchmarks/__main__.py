"""`python -m benchmarks` runs all timings; `python -m benchmarks models tiny` runs one on one table."""

import sys
from importlib import import_module

PARTS = ("models", "scale", "features", "pages", "load")

if __name__ == "__main__":
    for part in sys.argv[1:2] or PARTS:
        print(f"\n== {part}", flush=True)
        import_module(f"benchmarks.{part}").main(*sys.argv[2:])
