"""The `clflab` command. Its imports are lazy, so that each branch loads only what it needs."""

import gc
import os
import signal
import sys
from pathlib import Path

lazy from streamlit.web.cli import main as streamlit

lazy from clflab.core.version import version

lazy from .commands import run

ROOT = Path(__file__).parents[2]
INTERRUPTED = 130  # the exit status that shells give to Ctrl-C
OBJECTS_BETWEEN_COLLECTIONS = 200_000
USAGE = """\
usage: clflab [streamlit options]        open the dashboard, on 127.0.0.1 unless --server.address is given
       clflab compare FILE [options]     compare classifiers on a table
       clflab predict MODEL.json FILE    score a new table with a saved model
       clflab --version

`clflab compare --help` and `clflab predict --help` list their options."""


def main() -> None:
    # Inside a library's import, KeyboardInterrupt is lost or turns into another error, so Ctrl-C ends the
    # process at once. Only writing a file leaves anything to tidy up, and that sets its own handler.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda *_: os._exit(INTERRUPTED))
    arguments = sys.argv[1:]
    if arguments[:1] in (["-h"], ["--help"]):
        print(USAGE)
    elif arguments[:1] == ["--version"]:
        print(f"clflab {version()}")
    elif arguments and not arguments[0].startswith("-"):
        sys.exit(_command(arguments))
    else:
        _dashboard(arguments)


def _command(arguments: list[str]) -> int:
    # Libraries live as long as the process, so searching them for garbage only slows its start and end.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    status = run(arguments)
    gc.freeze()
    return status


def _dashboard(options: list[str]) -> None:
    os.environ.setdefault("STREAMLIT_SERVER_ADDRESS", "127.0.0.1")
    # Streamlit finds .streamlit/config.toml beside the script.
    streamlit(["run", str(ROOT / "streamlit_app.py"), *options], prog_name="clflab")


if __name__ == "__main__":
    main()
