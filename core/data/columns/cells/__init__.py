"""Reading cells as people write them: numbers, units, dates and labels."""
