"""The `clflab` command."""
