"""N-gram language models: exact on three sentences, and fast on millions of words."""

from probkit.ngram.arpa.model import ArpaModel, read_arpa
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
from probkit.ngram.turing import good_turing, simple_good_turing

__all__ = [
    "AbsoluteDiscounting",
    "AddAlpha",
    "ArpaModel",
    "Evaluation",
    "Interpolation",
    "Katz",
    "KneserNey",
    "ModifiedKneserNey",
    "NGramCounts",
    "NGramModel",
    "Smoother",
    "WittenBell",
    "good_turing",
    "read_arpa",
    "simple_good_turing",
]
