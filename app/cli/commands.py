"""Running a command, and turning how it ended into an exit status."""

import os
import sys
from importlib import import_module

from clflab.core.errors import InputError

from . import flags
from .main import INTERRUPTED
from .output import tell

BAD_INPUT = 2


def run(words: list[str]) -> int:
    try:
        arguments = flags.parser().parse_args(words)
        # Only this command's module, since scoring need not wait for all that comparing imports.
        import_module(f".{arguments.command}_command", __package__).run(arguments)
        sys.stdout.flush()
    except InputError as error:
        flag = flags.flag_for(error.setting, words[0])
        tell(f"{error} See {flag}." if flag else str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # whoever was reading, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
