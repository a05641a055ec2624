"""What makes an object a value: it never changes, and it compares by what it holds."""

from collections.abc import Hashable
from typing import TYPE_CHECKING


class Immutable:
    """Attributes are set once, through `_set`. `functools.cached_property` still works."""

    def _set(self, **attributes: object) -> None:
        self.__dict__.update(attributes)

    if not TYPE_CHECKING:  # a visible __setattr__ would make mypy accept any attribute name

        def __setattr__(self, name, value):
            raise AttributeError(f"{type(self).__name__} is immutable: make a new one")

        def __delattr__(self, name):
            raise AttributeError(f"{type(self).__name__} is immutable: make a new one")


class Value(Immutable):
    """Equal to another object of its class with an equal `_key()`."""

    def _key(self) -> Hashable:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Value) or type(other) is not type(self):
            return NotImplemented
        return self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())
