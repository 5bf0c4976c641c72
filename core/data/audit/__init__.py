"""What is wrong with a table, and what is done about it."""
