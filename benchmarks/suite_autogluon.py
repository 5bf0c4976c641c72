"""The CPU seconds of one AutoGluon fit on two thirds of a table: `python suite_autogluon.py FILE TARGET`.

It runs in an environment of its own, with `autogluon.tabular`, `lightgbm`, `catboost` and `xgboost`.
"""

import os
import shutil
import sys
import tempfile
import threading
import time

import catboost  # noqa: F401  (imported here so that importing is not timed)
import lightgbm  # noqa: F401
import numpy as np
import pandas as pd
import xgboost  # noqa: F401
from autogluon.tabular import TabularPredictor

MAX_SECONDS = 30


def stop_at_limit(began: float, folder: str) -> None:
    """AutoGluon's own time limit reads the clock, which would give it less work on a busy machine."""
    while time.process_time() - began < MAX_SECONDS:
        time.sleep(0.2)
    print(MAX_SECONDS, flush=True)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def main(path: str, target: str) -> None:
    table = pd.read_csv(path, keep_default_na=False, na_values="").astype({target: str})
    rows = table[np.arange(len(table)) % 3 != 0]
    metric = "roc_auc" if table[target].nunique() == 2 else "log_loss"
    with tempfile.TemporaryDirectory() as folder:
        predictor = TabularPredictor(target, eval_metric=metric, path=folder, verbosity=0)
        began = time.process_time()
        threading.Thread(target=stop_at_limit, args=(began, folder), daemon=True).start()
        predictor.fit(rows, num_cpus=1, excluded_model_types=["NN_TORCH", "FASTAI"])
        print(time.process_time() - began)


if __name__ == "__main__":
    main(*sys.argv[1:])
