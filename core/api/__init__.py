"""The Python interface: `compare`, and what turns its arguments into an experiment."""
