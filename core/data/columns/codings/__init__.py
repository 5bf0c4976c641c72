"""How columns become the numbers that models take, learned from training rows."""
