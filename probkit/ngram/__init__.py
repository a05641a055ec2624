"""N-gram language models: exact on three sentences, and fast on millions of words."""

from probkit.ngram.counts import NGramCounts
from probkit.ngram.evaluation import Evaluation
from probkit.ngram.model import NGramModel
from probkit.ngram.smoothing.absolute import AbsoluteDiscounting, KneserNey
from probkit.ngram.smoothing.add_alpha import AddAlpha
from probkit.ngram.smoothing.base import Smoother
from probkit.ngram.smoothing.interpolation import Interpolation
from probkit.ngram.smoothing.katz import Katz
from probkit.ngram.smoothing.modified_kneser_ney import ModifiedKneserNey
from probkit.ngram.smoothing.witten_bell import WittenBell

__all__ = [
    "AbsoluteDiscounting",
    "AddAlpha",
    "Evaluation",
    "Interpolation",
    "Katz",
    "KneserNey",
    "ModifiedKneserNey",
    "NGramCounts",
    "NGramModel",
    "Smoother",
    "WittenBell",
]
