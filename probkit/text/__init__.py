"""Text on its way in and models on their way out: files, tokens, splits."""
