"""Checks for your own test suite. `probkit.testing.strategies` also needs Hypothesis."""

from probkit.testing.closeness import assert_close
from probkit.testing.laws import (
    assert_axioms,
    assert_bayes_rule,
    assert_chain_rule,
    assert_language_model,
    assert_normalized,
)
from probkit.testing.samples import assert_samples_follow

__all__ = [
    "assert_axioms",
    "assert_bayes_rule",
    "assert_chain_rule",
    "assert_close",
    "assert_language_model",
    "assert_normalized",
    "assert_samples_follow",
]
