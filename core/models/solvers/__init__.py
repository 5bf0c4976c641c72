"""The numerical methods that fit the models."""
