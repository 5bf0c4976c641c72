"""The parts that the teaching pages share."""
