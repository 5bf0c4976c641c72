"""From bytes or a DataFrame to a table of cells."""
