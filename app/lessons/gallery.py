"""Prepared lessons. Each opens at `/<page>?lesson=<name>`."""

from dataclasses import dataclass

from clflab.core.experiment import Data, Experiment, Generated, Sample

from ..sharing.links import Link, View


@dataclass(frozen=True)
class Lesson:
    title: str
    page: str
    source: Generated | Sample
    view: View

    @property
    def link(self) -> Link:
        return Link(Experiment(Data(self.source)), self.view)


LESSONS = {
    "updates": Lesson("The perceptron, update by update", "perceptron", Sample("three_points"), {}),
    "pocket": Lesson(
        "Why the perceptron cycles and the pocket helps",
        "perceptron",
        Generated("flipped"),
        {"perceptron": "pocket"},
    ),
    "surrogate": Lesson(
        "Why cross-entropy bounds the 0/1 error", "bounds", Generated("gaussians", {"rows": 2000}), {}
    ),
    "rate": Lesson(
        "What too large a learning rate does", "training", Generated("correlated"), {"training": "rates"}
    ),
    "ambiguous": Lesson(
        "Where one-vs-all is ambiguous", "multiclass", Generated("blobs", {"classes": 3}), {}
    ),
    "qda": Lesson("When QDA beats LDA", "discriminants", Generated("unequal", {"rows": 600}), {}),
}
