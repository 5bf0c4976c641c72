"""From held-out scores to intervals, tests and the choice of a model."""
