"""What `compare` returns: a comparison that shows itself, with a method for each view of the pages."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

from .data import profile
from .diagnostics import calibration, curves, gains, held_out, rates, rows, tables, thresholds
from .errors import InputError
from .evaluation.splits_given import table_splits
from .explain import effects, importance, odds, one_row, subgroups, tree
from .explain.cycles import Cycle
from .folds import Sides
from .judging.comparison import Comparison
from .judging.runs import RunDifference, compare_runs
from .progress import progress_bar
from .text import listed, quoted
from .wording.notebook import as_html

NEGLIGIBLE = 0.01


@dataclass(frozen=True, repr=False)
class Folds:
    """A comparison's splits, which scikit-learn takes as `cv`. Rows that were set aside are in none."""

    splits: list[Sides]

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[Sides]:
        return iter(self.splits)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(self.splits)

    def __repr__(self) -> str:
        return f"<Folds: {len(self.splits)} splits>"


class Result(Comparison):
    """A method works on held-out rows unless it says otherwise.

    `model` is a name from the leaderboard's index, and is the recommended model by default. `threshold`
    replaces that model's own cut-off for the positive class.
    """

    @classmethod
    def of(cls, comparison: Comparison) -> Result:
        return cls(**{field.name: getattr(comparison, field.name) for field in fields(comparison)})

    def _repr_html_(self) -> str:
        return as_html(self.summary)

    def model_key(self, model: str | None = None) -> str:
        """The model that a method's `model` stands for."""
        key = model or self.summary.verdict.choice or next(iter(self.summary.models))
        if key not in self.summary.models:
            choices = listed(map(quoted, self.summary.models), 20)
            raise InputError(f"{quoted(key)} was not compared; choose from {choices}.", setting="model")
        if reason := self.summary.models[key].reason:
            raise InputError(f"{quoted(key)} has no result. {reason}", setting="model")
        return key

    def tuned_key(self, model: str | None = None) -> str:
        """The same for a tuned model, which by default is the best of those that were tuned."""
        tuned = [key for key in self.fitted_models if self.results[key].chosen]
        key = self.model_key(model or next(iter(tuned), None))
        if key not in tuned:
            raise InputError(
                f"{quoted(key)} was not tuned; tune a model that has a main setting.", setting="tune"
            )
        return key

    def decision(self, model: str | None, threshold: float | None) -> tuple[str, float | None]:
        """The model's key and the threshold, once it is known that they go together."""
        key = self.model_key(model)
        if threshold is not None and self.results[key].probabilistic and not 0 <= threshold <= 1:
            raise InputError(
                f"The threshold {threshold} is not a probability; give a number from 0 to 1.",
                setting="threshold",
            )
        return key, threshold

    # The data and the comparison

    @property
    def splitter(self) -> Folds:
        """The folds, as positions in the table that was compared."""
        return Folds(table_splits(self.dataset, self.plan))

    def notices(self) -> pd.DataFrame:
        """What the audit found, and what was done about it."""
        lines = [(notice.code, notice.text, notice.columns) for notice in self.summary.notices]
        return pd.DataFrame(lines, columns=["code", "text", "columns"])

    def columns(self) -> pd.DataFrame:
        """How each column is used, or why it is left out."""
        names = [*self.dataset.columns, *self.dataset.excluded, self.dataset.target]
        return profile.column_overview(self.dataset, names, self.experiment.data).set_index("Column")

    def distribution(self, column: str) -> pd.DataFrame:
        """For each class, the share of all its rows in each bin or level of a column."""
        self.dataset.require_used(column)
        return profile.distribution(self.dataset, column).rename(
            columns={"x": "value", "series": "class", "y": "share"}
        )

    def fold_scores(self) -> pd.DataFrame:
        """The ranking metric, with a row for each split and a column for each model."""
        scores = {key: model.fold_scores for key, model in self.summary.models.items() if model.fold_scores}
        return pd.DataFrame(scores, dtype=float).rename_axis("split")

    def pairwise(self, negligible: float = NEGLIGIBLE) -> pd.DataFrame:
        """Each model's lead over each other, with its interval."""
        return tables.pairwise(self, negligible)

    def tuning(self, model: str | None = None) -> pd.DataFrame:
        """The score inside the training folds at each value that `tune` tried."""
        return tables.validation_curve(self, self.tuned_key(model)).rename(
            columns={"x": "value", "y": "score"}
        )

    def difference(self, earlier: Comparison) -> RunDifference:
        """How the scores moved since an earlier run: its `text`, its `changes` and a `table`."""
        return compare_runs(earlier, self)

    # What drives a model

    def importance(self, model: str | None = None) -> pd.DataFrame:
        """How much the ranking metric worsens when each column is shuffled, the most important first."""
        with progress_bar("Shuffling columns"):
            return importance.importance(self, self.model_key(model))

    def without(self, column: str, model: str | None = None) -> pd.DataFrame:
        """How much the ranking metric worsens when the model is trained again without a column."""
        with progress_bar("Training again"):
            loss = importance.loss_without(self, self.model_key(model), column)
        return pd.DataFrame(
            {"loss": loss.mean, "low": loss.low, "high": loss.high}, pd.Index([column], name="column")
        )

    def effects(self, column: str, model: str | None = None, cycle: Cycle | None = None) -> pd.DataFrame:
        """The positive class's `probability` at each `value` of a column, beside the `observed` share.

        For a date, `cycle` can be `weekday`, `hour` or `month`.
        """
        with progress_bar("Varying the column"):
            return effects.effects(self, self.model_key(model), column, cycle)

    def odds_ratios(self, model: str | None = None) -> pd.DataFrame:
        """Of a logistic regression trained on all rows; by default, of the best one that was compared."""
        logistic = (key for key in self.fitted_models if odds.has_odds_ratios(self, key))
        return odds.odds_ratios(self, self.model_key(model or next(logistic, None)))

    def contributions(self, row: object, model: str | None = None) -> pd.DataFrame:
        """What each column adds to the score of the row with this identifier, or on this line."""
        explained = one_row.explain_row(self, self.model_key(model), one_row.find_row(self, str(row)))
        base = pd.DataFrame({"value": "", "contribution": explained.base}, pd.Index(["base"], name="column"))
        return pd.concat([explained.table, base])

    def what_if(self, row: object, column: str, value: object, model: str | None = None) -> float:
        """That row's probability, or else its score, with one value changed."""
        return one_row.what_if(self, self.model_key(model), one_row.find_row(self, str(row)), column, value)

    def tree_nodes(self, model: str | None = None) -> pd.DataFrame:
        """The nodes of a decision tree trained on all rows; by default, of the best one that was compared."""
        trees = (key for key in self.fitted_models if tree.is_single_tree(self, key))
        return tree.tree_nodes(self, self.model_key(model or next(trees, None)))

    # Where a model fails, and what to do

    def subgroups(
        self, column: str, model: str | None = None, threshold: float | None = None
    ) -> pd.DataFrame:
        """The `rows` and the leaderboard's scores in each group of any column, used or not."""
        key, threshold = self.decision(model, threshold)
        return subgroups.subgroups(self, key, column, threshold)

    def weak_groups(self, model: str | None = None, threshold: float | None = None) -> pd.DataFrame:
        """The groups, in any column, that the model serves clearly worse than it serves all rows."""
        with progress_bar("Searching the groups"):
            return subgroups.weak_groups(self, *self.decision(model, threshold)).table

    def confusion(self, model: str | None = None, threshold: float | None = None) -> pd.DataFrame:
        """How many rows of each actual class are predicted to be in each."""
        counts = held_out.confusion_at(self, *self.decision(model, threshold))
        classes = self.dataset.classes
        return pd.DataFrame(counts, pd.Index(classes, name="actual"), pd.Index(classes, name="predicted"))

    def class_scores(self, model: str | None = None, threshold: float | None = None) -> pd.DataFrame:
        """Precision, recall and F1 for each class, the worst first."""
        return tables.class_table(self.confusion(model, threshold).to_numpy(), self.dataset.classes)

    def roc(self) -> pd.DataFrame:
        """Every model's ROC curve, as `fpr` and `tpr`. With over two classes, it is their average."""
        of_class = self.positive if len(self.dataset.classes) == 2 else None
        return curves.roc_curves(self, of_class).rename(columns={"x": "fpr", "y": "tpr", "series": "model"})

    def thresholds(self, model: str | None = None) -> pd.DataFrame:
        """The rows found and missed, the false alarms and the rates at a spread of thresholds."""
        return thresholds.Sweep(self, self.model_key(model)).curve()

    def best_threshold(
        self,
        model: str | None = None,
        *,
        sensitivity: float | None = None,
        miss_cost: float | None = None,
        alarm_cost: float | None = None,
    ) -> pd.DataFrame:
        """The threshold that reaches a sensitivity, or costs least, or else has the best F1.

        The row `chosen` is what it gives, and `honest` counts each fold at the other folds' choice.
        """
        goal = thresholds.Goal("f1")
        if sensitivity is not None:
            goal = thresholds.Goal("sensitivity", sensitivity=sensitivity)
        elif miss_cost is not None or alarm_cost is not None:
            goal = thresholds.Goal("cost", miss_cost=miss_cost, alarm_cost=alarm_cost)
        outcome = thresholds.Sweep(self, self.model_key(model)).outcome(goal)
        if outcome.honest_counts is None or not 0 <= goal.sensitivity <= 1:
            raise InputError("Give a sensitivity from 0 to 1, or both costs as numbers from 0 up.")
        table = pd.DataFrame([outcome.counts, outcome.honest_counts], ["chosen", "honest"])
        table.insert(0, "threshold", [outcome.threshold, None])
        return table

    def rates(
        self, model: str | None = None, threshold: float | None = None, prevalence: float | None = None
    ) -> pd.DataFrame:
        """Sensitivity, specificity, predictive values and likelihood ratios, with intervals."""
        return rates.rates(self, *self.decision(model, threshold), prevalence)

    def calibration(self, model: str | None = None) -> pd.DataFrame:
        """The `stated` probability against the `observed` share, in bins with equal numbers of rows."""
        return calibration.calibration_table(self, self.model_key(model))

    def gains(self, model: str | None = None) -> pd.DataFrame:
        """The positives found, and the lift, for each hundredth of the ranked rows."""
        return gains.gains(self, self.model_key(model))

    def ranked_rows(self, count: int | None = None, model: str | None = None) -> pd.DataFrame:
        """The rows, or the first `count` of them, from the most likely to be positive to the least."""
        return gains.ranked_rows(self, self.model_key(model), count)

    def mistakes(self, model: str | None = None, threshold: float | None = None) -> pd.DataFrame:
        """The rows that the model gets wrong."""
        return rows.mistakes(self, *self.decision(model, threshold))

    def disagreements(self, first: str, second: str) -> pd.DataFrame:
        """The first rows that two models class differently."""
        _, differing = rows.disagreements(self, self.model_key(first), self.model_key(second))
        return differing

    def predictions(self) -> pd.DataFrame:
        """Each row's prediction from every model."""
        return rows.out_of_fold(self)
