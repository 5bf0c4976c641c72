"""What a visit keeps of its past: steps to undo, the choices made about other data, and their files."""

from itertools import accumulate

from clflab.core.limits import limit

from .choices import Choices, data_id, uploads
from .session import Session

MAX_STEPS = 100
# Files that are not in use take the server's memory, so only a few small ones are kept.
MAX_EARLIER_FILES = 2
EARLIER_SHARE = 0.25  # of the largest upload that is allowed


def record(visit: Session) -> None:
    """Note the present choices, which are about to change."""
    visit.history = [*visit.history, visit.choices][-MAX_STEPS:]


def shelve(visit: Session) -> None:
    """Note the present choices, whose data is about to be left."""
    key = data_id(visit.experiment.data.source)
    visit.shelf.pop(key, None)
    visit.shelf[key] = visit.choices


def shelved(visit: Session, key: str) -> Choices | None:
    """The latest choices about a data set."""
    return visit.choices if key == data_id(visit.experiment.data.source) else visit.shelf.get(key)


def drop_unused_files(visit: Session) -> None:
    """Undo then reaches back only as far as the files do."""
    wanted = [visit.experiment.data, visit.refused, visit.proposed and visit.proposed.data]
    in_use = {file.sha256 for data in wanted if data for file in uploads(data)}
    in_use |= {file.sha256 for file in (visit.scoring.table, visit.scoring.model) if file}
    past = [*reversed(visit.history), *reversed(visit.shelf.values())]
    earlier = dict.fromkeys(file.sha256 for choices in past for file in uploads(choices.experiment.data))
    spare = [sha256 for sha256 in earlier if sha256 in visit.files and sha256 not in in_use]
    sizes = accumulate(len(visit.files[sha256]) for sha256 in spare[:MAX_EARLIER_FILES])
    n_kept = sum(size <= EARLIER_SHARE * limit("bytes") for size in sizes)
    if not uploads(visit.experiment.data):
        n_kept = max(n_kept, 1)  # a look at a sample never costs the visitor their file
    drop_files(visit, set(visit.files) - in_use - set(spare[:n_kept]))


def drop_files(visit: Session, hashes: set[str]) -> None:
    for sha256 in hashes:
        visit.files.pop(sha256, None)
    visit.history = [step for step in visit.history if visit.holds(*uploads(step.experiment.data))]
