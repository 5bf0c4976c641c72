"""Rows that came with a share are only lent: they go when its link is revoked or expires."""

from dataclasses import replace

from clflab.core.errors import InputError
from clflab.core.experiment import Upload

from .. import history, state
from ..choices import Choices, uploads
from ..jobs import waiting
from ..session import FIRST_VISIT, Loan, session
lazy from .store import ShareGone, store


def in_use() -> Loan | None:
    """The loan, if the experiment has any of its rows or is about to."""
    visit = session()
    files = [*uploads(visit.experiment.data), *uploads(state.latest().data)]
    if visit.loan and any(file.sha256 in visit.loan.hashes for file in files):
        return visit.loan
    return None


def release(file: Upload) -> None:
    """Whoever brings a file has not borrowed it."""
    visit = session()
    if visit.loan:
        visit.loan = replace(visit.loan, hashes=visit.loan.hashes - {file.sha256})


def require_live(loan: Loan) -> None:
    store().check(loan.token)


def check() -> None:
    """Runs before every page. A store that cannot be reached refuses too, since the link may be gone."""
    if not (loan := session().loan):
        return
    needed = in_use()
    try:
        require_live(loan)
    except InputError as error:
        if isinstance(error, ShareGone):
            _give_back(loan)
        if needed:
            raise


def _give_back(loan: Loan) -> None:
    visit = session()
    if in_use():
        state.restore(Choices(FIRST_VISIT))
    history.drop_files(visit, set(loan.hashes))
    visit.shelf = {
        key: left for key, left in visit.shelf.items() if visit.holds(*uploads(left.experiment.data))
    }
    if visit.pinned and not visit.holds(*uploads(visit.pinned.experiment.data)):
        visit.pinned = None
    waiting.visitor().kept.clear()
    visit.loan = None
