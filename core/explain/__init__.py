"""Why a model predicts what it does, in the table's own columns."""
