"""The controls that describe the experiment."""
