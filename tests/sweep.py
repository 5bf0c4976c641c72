"""Every section of every page, on all samples and generators or on the files given.

python tests/sweep.py [FILE ...]
"""

import sys
from pathlib import Path
from time import perf_counter

sys.path.insert(0, str(Path(__file__).parent.parent))

from dashboard import every_section, faults, uploaded

from clflab.app.session import Session
from clflab.core.data.builtin.generators import GENERATORS
from clflab.core.data.builtin.samples import SAMPLES
from clflab.core.experiment import Data, Experiment, Generated, Sample

SLOW = 3  # seconds


def main(paths):
    sources = [*map(Sample, SAMPLES), *map(Generated, GENERATORS)]
    failed, session = False, Session()  # one session throughout, so that stale state would show
    for item in paths or sources:
        opened = uploaded(Path(item).read_bytes()) if paths else Session(proposed=Experiment(Data(item)))
        session.proposed, session.files = opened.proposed, session.files | opened.files
        began = perf_counter()
        for section, app in every_section(session):
            seconds, found = perf_counter() - began, faults(app)
            failed |= bool(found)
            if found or seconds > SLOW:
                print(f"{item}  {section}  {seconds:.1f} s", *found, flush=True)
            began = perf_counter()
        print(item, session.problem or "done", flush=True)
    return failed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
