"""Files on their way in and out."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from clflab.core.errors import InputError
from clflab.core.experiment import Upload
from clflab.core.limits import limit

from .. import state
from ..jobs.uploads import MEGABYTE
from ..sharing import loans
from .markdown import escaped
from .widgets import current_key, new_key

TABLE_FORMATS = "CSV or other delimited text, xlsx, xls, ods, Parquet, ARFF or LIBSVM, also zipped or as gz."


def uploader(label: str, name: str, save: Callable[[Upload], None], help: str = TABLE_FORMATS) -> None:
    """A box that hands its file over and is empty again, so that it never shows a file that is not in use."""
    key = current_key(name)

    def take() -> None:
        file = st.session_state[key]
        # A browser that has not yet drawn the empty box sends the last file's name again.
        if not isinstance(file, UploadedFile):
            return
        new_key(name)
        context = get_script_run_ctx()
        if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
            # Streamlit would keep every file until the visit ends.
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
        upload = state.keep_file(file.name, file.getvalue())
        loans.release(upload)
        try:
            save(upload)
        except InputError as error:
            state.refuse(error)

    megabytes = max(limit("bytes") // MEGABYTE, 1)
    st.file_uploader(label, key=key, on_change=take, help=help, max_upload_size=megabytes)


def slot(
    label: str, name: str, file: Upload | None, save: Callable[[Upload | None], None], **options: Any
) -> None:
    """The file in use, if there is one, and a box for another."""
    uploader(label, name, save, **options)
    if file:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/description: {escaped(file.name)}", width="stretch")
            st.button("Remove", key=f"remove {name}", on_click=save, args=(None,), icon=":material/close:")


def download(label: str, make: Callable[[], bytes | str], file_name: str, mime: str, **options: Any) -> None:
    """The file is made at the click, which runs no page, so a share's link is checked here too."""
    loan = loans.in_use()

    def checked() -> bytes | str:
        if loan:
            loans.require_live(loan)
        return make()

    options.setdefault("icon", ":material/download:")
    st.download_button(label, checked, file_name, mime, on_click="rerun" if loan else "ignore", **options)
