"""Learning theory, applied to one model on two classes of the data at hand."""

from dataclasses import dataclass
from math import ceil, log

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..boundaries.plane import Plane
from ..boundaries.study import Study
from ..experiment import ModelConfig
from ..matrix import Matrix
from ..models.base import polynomial_terms
from ..models.rules import decide
from ..theory.bounds import VC_FORMS, binomial_bound, hoeffding_bound, rows_needed, vc_bound
from ..theory.dimension import capacity
from ..theory.losses import LOSSES, margins, surrogate
from .flexibility import DEGREES, learning_curves, setting_curve

SHOWN_MARGIN = 4


def vc_dimension(config: ModelConfig, X: Matrix) -> tuple[int | None, str]:
    known = capacity(config, X)
    if known.dvc is None:
        return None, "no finite VC dimension is known for this model"
    return known.dvc, f"that of a {known.boundary} boundary in {known.columns:,} columns"


@dataclass(frozen=True)
class Guarantee:
    margins: Floats  # of the training rows
    surrogate: str
    dvc: int | None
    why: str
    training_error: float
    held_out_errors: int | None
    held_out_rows: int

    def loss_table(self) -> pd.DataFrame:
        rows = [(loss.name, loss.of(self.margins).mean(), loss.bounds_error) for loss in LOSSES.values()]
        return pd.DataFrame(rows, columns=["Loss", "Mean on training rows", "Always at least the error"])

    def histogram(self) -> pd.DataFrame:
        """Margins beyond the window count in its outermost bars."""
        counts, edges = np.histogram(
            self.margins.clip(-SHOWN_MARGIN, SHOWN_MARGIN), 40, (-SHOWN_MARGIN, SHOWN_MARGIN)
        )
        return pd.DataFrame({"x": edges[:-1], "x2": edges[1:], "rows": counts})

    def chain(self, delta: float, models: int) -> pd.DataFrame:
        """name, value and kind: measured, a bound, or a vacuous bound. `models` is how many were compared."""
        surrogate = float(LOSSES[self.surrogate].of(self.margins).mean())
        rows = [
            ("Training error", self.training_error, False),
            (f"Training {LOSSES[self.surrogate].name.lower()}", surrogate, False),
        ]
        if self.dvc is not None:
            gap = vc_bound(len(self.margins), self.dvc, delta)
            rows += [
                ("VC bound from the error", self.training_error + gap, True),
                ("VC bound from the loss", surrogate + gap, True),
            ]
        if self.held_out_errors is not None:
            errors, n = self.held_out_errors, self.held_out_rows
            rows += [
                ("Held-out error", errors / n, False),
                ("Hoeffding held-out bound", errors / n + hoeffding_bound(n, delta, models), True),
                ("Exact held-out bound", binomial_bound(errors, n, delta, models), True),
            ]
        kinds = [
            "measured" if not bound else "vacuous bound" if value >= 1 else "bound"
            for _, value, bound in rows
        ]
        return pd.DataFrame([row[:2] for row in rows], columns=["name", "value"]).assign(kind=kinds)

    def sentence(self, model: str, delta: float, models: int) -> str:
        found = self.chain(delta, models).set_index("name")["value"]
        text = f"{model} gets {self.training_error:.1%} of its training rows wrong"
        if self.held_out_errors is not None:
            text += (
                f" and {found['Held-out error']:.1%} of held-out rows, so with {100 - 100 * delta:g}% "
                f"confidence its error on new rows is at most {found['Exact held-out bound']:.1%}"
            )
        if self.dvc is None:
            return f"{text}. The VC bound does not apply: {self.why}."
        bound = found["VC bound from the error"]
        promise = (
            "which is vacuous, as no error can exceed 100%: there are too few rows for so flexible a model"
        )
        promise = (
            promise if bound >= 1 else "no better than tossing a coin" if bound >= 0.5 else "true but loose"
        )
        return f"{text}. From training rows alone, the VC bound promises {bound:.0%}, {promise}."


def guarantee(study: Study, config: ModelConfig) -> Guarantee:
    rule = study.fit(config)
    reached = margins(rule.scores(study.train.X), study.train.y)
    errors = int((decide(rule.scores(study.test.X)) != study.test.y).sum()) if study.held_out else None
    return Guarantee(
        reached,
        surrogate(config.info.loss) or "hinge",
        *vc_dimension(config, study.train.X),
        float((reached <= 0).mean()),
        errors,
        len(study.test),
    )


def loss_curves() -> pd.DataFrame:
    x = np.union1d(np.linspace(-SHOWN_MARGIN, SHOWN_MARGIN, 81).round(6), [1e-6])
    return pd.concat(pd.DataFrame({"series": loss.name, "x": x, "y": loss.of(x)}) for loss in LOSSES.values())


def by_sample_size(study: Study, config: ModelConfig, delta: float) -> pd.DataFrame:
    """The measured learning curve, and the bounds above it, carried on to far more rows than there are."""
    curve = learning_curves(study, {"": config})
    sides = ["training", "held-out"] if study.held_out else ["training"]
    tables = [
        pd.DataFrame({"series": f"{side.capitalize()} error", "x": curve["rows"], "y": curve[side]})
        for side in sides
    ]
    if (dvc := vc_dimension(config, study.train.X)[0]) is not None:
        sizes = np.geomspace(
            curve["rows"].min(), max(rows_needed(0.1, dvc, delta), 10 * len(study.train)), 40
        )
        seen = np.interp(sizes, curve["rows"], curve["training"])
        tables += [
            pd.DataFrame(
                {"series": name, "x": sizes, "y": seen + [vc_bound(n, dvc, delta, form) for n in sizes]}
            )
            for form, name in VC_FORMS.items()
        ]
    return pd.concat(tables, ignore_index=True)


def by_dimension(plane: Plane, delta: float) -> pd.DataFrame:
    """Logistic regression on polynomials of the plane's two coordinates; x is the VC dimension."""
    curve = setting_curve(plane.study, ModelConfig("logistic", {"l2": 0.01}), "degree", DEGREES)
    curve = curve.assign(degree=curve["x"], x=[polynomial_terms(2, degree) + 1 for degree in curve["x"]])
    seen, n = curve[curve["series"] == "training"], len(plane.study.train)
    bounds = [
        seen.assign(series=name, y=seen["y"] + [vc_bound(n, d, delta, form) for d in seen["x"]])
        for form, name in VC_FORMS.items()
    ]
    return pd.concat(
        [curve.assign(series=curve["series"].str.capitalize() + " error"), *bounds], ignore_index=True
    )


def rows_table(epsilon: float, delta: float, dvc: int | None, models: int) -> pd.DataFrame:
    rows = [
        (name, "training", rows_needed(epsilon, dvc, delta, form))
        for form, name in VC_FORMS.items()
        if dvc is not None
    ]
    rows.append(("Hoeffding", "held-out", ceil(log(models / delta) / (2 * epsilon**2))))
    return pd.DataFrame(rows, columns=["Bound", "Kind of rows", "Rows needed"])
