"""The experiments behind the teaching pages. Each runs the real models and returns tidy tables."""
