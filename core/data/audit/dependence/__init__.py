"""How a table's rows depend on one another: `subjects`, `near_copies` and `time_order`."""

CODES = ("repeated_subjects", "near_copies", "time_order")  # of the notices, and of what undoes them
