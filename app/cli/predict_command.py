"""`clflab predict`."""

import sys
from argparse import Namespace

from clflab.core import load_model
from clflab.core.experiment import Reading, validated
from clflab.core.export.files import to_csv
from clflab.core.progress import progress_bar

from . import flags
from .output import check_outputs, tell, write


def run(arguments: Namespace) -> None:
    check_outputs([arguments.output], [arguments.model, arguments.file])
    reading = validated(flags.given(arguments, flags.READING), Reading)
    with progress_bar("Scoring"):
        predictions = load_model(arguments.model).predictions(arguments.file, reading, arguments.reasons)
    for notice in predictions.notices:
        tell(notice.text)
    contents = to_csv(predictions.table, predictions.reading)
    if arguments.output:
        write(arguments.output, contents)
    else:
        sys.stdout.buffer.write(contents)
