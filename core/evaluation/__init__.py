"""From a dataset to a verdict: `splits`, `engine`, `metrics`, `uncertainty`, `contest`, `verdict`."""
