"""Tidy tables in, Vega-Lite specifications out."""
