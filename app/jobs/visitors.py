"""The queue's view of one browser."""

from functools import partial

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from .job import Visitor
from .queue import QUEUE


def new_visitor() -> Visitor:
    """One who is present for as long as the browser that is being served stays connected."""
    context = get_script_run_ctx(suppress_warning=True)
    if context is None or not runtime.exists():
        return Visitor(lambda: True)
    return QUEUE.admit(Visitor(partial(runtime.get_instance().is_active_session, context.session_id)))
