"""The dashboard and the command line. They arrange what `core` computes."""
