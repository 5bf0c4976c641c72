"""Findings put into words, the same for the pages, the report and the command line."""
