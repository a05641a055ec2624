"""ARPA files: the text form of a back-off model that other tools read and write."""
