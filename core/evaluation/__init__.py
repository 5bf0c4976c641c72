"""From a dataset to a comparison: splits, the engine that fits every fold, scores and the summary."""
