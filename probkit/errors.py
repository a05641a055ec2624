"""The errors that probkit raises. Each names the value at fault and the remedy."""


class ProbkitError(Exception):
    """The base of every error that probkit raises."""


class InputError(ProbkitError, ValueError):
    """An argument or a file is not what it has to be."""


class UndefinedError(ProbkitError):
    """The question has no answer: 0/0, an impossible condition, a divergent mean."""


class UnsupportedError(ProbkitError):
    """The question may have an answer, but probkit has no exact method for it."""


class LimitError(ProbkitError):
    """The work is past a documented limit."""


class VerificationError(ProbkitError):
    """A step of a derivation is false."""
