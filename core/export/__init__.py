"""What users take away: a model file, CSV tables and a script."""
