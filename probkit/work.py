"""The limit on work, which turns a hang into an error that says how to restate the question."""

from __future__ import annotations

from probkit.errors import LimitError
from probkit.numbers.decimals import to_decimal
from probkit.numbers.reading import whole_number

DEFAULT_LIMIT = 10_000_000
"""The steps that a table or a query may take, unless `limit=` says otherwise.

A step is about one call of a small Python function.
"""


class Budget:
    """The steps that one query has left. Work is paid for before it starts."""

    def __init__(self, limit: int = DEFAULT_LIMIT) -> None:
        self.limit = self.left = whole_number(limit, "limit", least=1)

    @property
    def spent(self) -> int:
        return self.limit - self.left

    def part(self, parts: int) -> Budget:
        """A separate budget, of a fraction of what is left, for an attempt that may be dropped."""
        return Budget(self.left // parts + 1)

    def require(self, steps: int, work: str, hint: str) -> None:
        """Refuse work that will not fit."""
        if steps > self.left:
            needed = to_decimal(self.spent + steps, digits=2)
            raise LimitError(
                f"{work} takes at least {needed} steps, past limit={self.limit:,}: "
                f"{hint}, or raise limit="
            )

    def spend(self, steps: int, work: str, hint: str) -> None:
        self.require(steps, work, hint)
        self.left -= steps
