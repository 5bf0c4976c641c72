"""What was measured, joined with its words: a comparison, its summary, and the change between two."""
