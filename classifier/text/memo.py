"""A cache for what is worked out from each word of a text."""

from collections.abc import Callable

MAX_ENTRIES = 100_000
MAX_KEY = 60  # characters. A longer run without spaces is seldom seen again, and would hold on to memory


class Memo[T](dict[str, T]):
    """A dict, because mapping its `__getitem__` over a text takes a fraction of `lru_cache`'s time."""

    def __init__(self, function: Callable[[str], T]) -> None:
        self._function = function

    def __missing__(self, key: str) -> T:
        value = self._function(key)
        if len(key) <= MAX_KEY:
            if len(self) >= MAX_ENTRIES:
                self.clear()
            self[key] = value
        return value
