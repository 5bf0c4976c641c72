"""Prepared lessons, in the order of a course. Each opens at `/<page>?lesson=<name>`."""

from dataclasses import dataclass

from clflab.core.experiment import Data, Experiment, Generated, Sample

from ..choices import Choices


@dataclass(frozen=True)
class Lesson:
    title: str  # short enough for the sidebar
    page: str
    section: str  # empty if the page has none
    source: Generated | Sample

    @property
    def choices(self) -> Choices:
        return Choices(Experiment(Data(self.source)), {self.page: self.section} if self.section else {})


LESSONS = {
    "playground": Lesson("Draw points, see boundaries", "playground", "", Generated("moons", {"rows": 40})),
    "updates": Lesson("The perceptron's updates", "perceptron", "steps", Sample("three_points")),
    "pocket": Lesson("Why the pocket helps", "perceptron", "pocket", Generated("flipped")),
    "rate": Lesson("Too large a learning rate", "training", "rates", Generated("correlated")),
    "surrogate": Lesson(
        "Losses that bound the error", "bounds", "losses", Generated("gaussians", {"rows": 2000})
    ),
    "qda": Lesson("When QDA beats LDA", "discriminants", "sides", Generated("unequal", {"rows": 600})),
    "ambiguous": Lesson(
        "Where one-vs-all is unsure", "multiclass", "regions", Generated("blobs", {"classes": 3})
    ),
    "overfitting": Lesson(
        "Overfitting", "pitfalls", "overfitting", Generated("moons", {"rows": 4000, "noise": 2})
    ),
    "rare": Lesson("When accuracy misleads", "pitfalls", "rare", Generated("gaussians")),
    "leaks": Lesson("How a good score is faked", "pitfalls", "leaks", Generated("gaussians")),
    "splits": Lesson("One split is not enough", "pitfalls", "splits", Generated("gaussians")),
}


def neighbours(page: str, section: str) -> tuple[str | None, str | None]:
    """The lessons before and after this view. A view that is no lesson leads to its page's first."""
    names = list(LESSONS)
    on_page = [name for name in names if LESSONS[name].page == page]
    shown = next((name for name in on_page if LESSONS[name].section == section), None)
    if shown is None:
        return None, on_page[0]
    padded = [None, *names, None]
    place = padded.index(shown)
    return padded[place - 1], padded[place + 1]
