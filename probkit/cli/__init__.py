"""The `probkit` command. Each command imports what it needs, so that the others start quickly."""

from probkit.cli.app import main

__all__ = ["main"]
