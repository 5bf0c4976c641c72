"""The experiments behind the teaching pages. Each runs the real models and returns what it found.

`wording` turns those findings into a sentence and formulas.
"""
