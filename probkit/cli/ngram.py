"""`probkit ngram`: train, evaluate, score, generate and export."""

from probkit.cli.common import command_group

app = command_group("N-gram language models.")
