"""A sentence and formulas for each of the lessons' findings."""
