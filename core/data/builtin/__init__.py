"""Data that needs no file: samples, generators and hand-made points."""
