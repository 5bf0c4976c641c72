"""`python -m benchmarks` runs every part; `python -m benchmarks models tiny wide` runs one on two tables."""

import sys
from importlib import import_module

PARTS = ("models", "scale", "pages", "load")

if __name__ == "__main__":
    for part in sys.argv[1:2] or PARTS:
        print(f"\n== {part}", flush=True)
        import_module(f"benchmarks.{part}").main(*sys.argv[2:])
