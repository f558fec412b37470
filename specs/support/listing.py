"""A long list, cut short for a message."""

from collections.abc import Iterable


def some(items: Iterable[object], most: int = 5, between: str = ", ", last: str = " and ") -> str:
    """The first few, and how many more there are. A set is sorted first."""
    names = list(map(str, sorted(items, key=str) if isinstance(items, set) else items))
    return between.join(names[:most]) + (f"{last}{len(names) - most:,} more" if len(names) > most else "")
