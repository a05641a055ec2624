"""Classifiers whose prediction is the exact argmax, and their metrics."""

from probkit.classify.categorical import CategoricalNaiveBayes
from probkit.classify.classifier import Classifier
from probkit.classify.gaussian import GaussianNaiveBayes
from probkit.classify.language_models import NGramClassifier
from probkit.classify.metrics import ConfusionMatrix, Evaluation
from probkit.classify.naive_bayes import NaiveBayes

__all__ = [
    "CategoricalNaiveBayes",
    "Classifier",
    "ConfusionMatrix",
    "Evaluation",
    "GaussianNaiveBayes",
    "NGramClassifier",
    "NaiveBayes",
]
