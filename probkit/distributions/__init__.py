"""Distributions as values: one protocol, and a file for each family."""
