"""Links, and the store of shared results."""
