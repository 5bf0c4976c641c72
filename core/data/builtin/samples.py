"""The bundled samples."""

from dataclasses import dataclass

import pandas as pd

from ...errors import InputError
from ...execution import IMPORT_LOCK
from ...text import quoted
from .business import subscribers


@dataclass(frozen=True)
class SampleInfo:
    name: str
    credit: str


_VIA = "From the UCI Machine Learning Repository, as shipped with scikit-learn."
SAMPLES = {
    "subscribers": SampleInfo("Subscribers", "Generated for Classifier Lab: no row is a real customer."),
    "breast_cancer": SampleInfo("Breast cancer", f"Wolberg, Street and Mangasarian, 1995. {_VIA}"),
    "iris": SampleInfo("Iris", f"R. A. Fisher, 1936. {_VIA}"),
    "wine": SampleInfo("Wine", f"Forina and others, PARVUS. {_VIA}"),
    "digits": SampleInfo("Handwritten digits", f"E. Alpaydin and C. Kaynak, 1998. {_VIA}"),
    "three_points": SampleInfo(
        "Li Hang's three points", "Li Hang, Statistical Learning Methods, example 2.1."
    ),
}


def sample_frame(name: str) -> pd.DataFrame:
    if name not in SAMPLES:
        raise InputError(f"There is no sample {quoted(name)}; choose from {', '.join(SAMPLES)}.")
    if name == "subscribers":
        return subscribers()
    if name == "three_points":
        return pd.DataFrame({"x1": [3.0, 4, 1], "x2": [3.0, 3, 1], "class": [1, 1, -1]})
    with IMPORT_LOCK:
        from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    frame = pd.DataFrame(bunch.data, columns=bunch.feature_names)
    return frame.assign(**{"class": bunch.target_names[bunch.target]})
