"""Estimators derived from a model's own formula, in steps that can be rechecked."""
