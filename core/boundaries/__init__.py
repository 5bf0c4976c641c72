"""One split of the data, and models refitted on two coordinates so that they can be drawn."""
