"""Exact nearest neighbours: `Index` in index.py is the way in."""
