"""Two-dimensional data as points that can be edited one by one."""

from ...experiment import MAX_EDITED_POINTS, Generated, Points, Sample, Source
from .generators import LABELS, generated_frame, generator_of
from .samples import sample_frame

DIGITS = 3  # the points travel in the address, which has to stay short
FEW_POINTS = Points(((-1.0, -0.6, "A"), (-0.5, -1.0, "A"), (0.5, 1.0, "B"), (1.0, 0.6, "B")))


def as_points(source: Source) -> Points | None:
    """None unless it has two numeric columns and few enough rows. A file's rows never go into an address."""
    match source:
        case Points():
            return source
        case Sample():
            frame = sample_frame(source.name)
        case Generated() if generator_of(source.name).recipe(source.params).rows <= MAX_EDITED_POINTS:
            frame = generated_frame(source.name, source.params)
        case _:
            return None
    if list(frame.columns) != ["x1", "x2", "class"]:
        return None
    return Points(tuple((x, y, str(label)) for x, y, label in frame.round(DIGITS).itertuples(index=False)))


def classes_of(points: Points) -> list[str]:
    return sorted({label for _, _, label in points.rows})


def unused_label(points: Points) -> str | None:
    """A name for one more class."""
    return next((label for label in LABELS if label not in classes_of(points)), None)
