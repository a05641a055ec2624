"""Exact numbers: reading, arithmetic, comparison and printing."""
