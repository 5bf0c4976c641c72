"""What a column holds, and how each type of column becomes numbers."""
