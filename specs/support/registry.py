"""Finds a kind of analysis by its name, in each of the three packages that have a part of it."""

import inspect
import pkgutil
from functools import cache
from importlib import import_module
from typing import TypeVar

T = TypeVar("T")
_NO_KINDS = ("base", "common")  # the abstract base, and what several kinds share


@cache  # a site lists them with every study
def kinds_in(package: str) -> list[str]:
    """Each module of an `analyses` package is named after its kind. Listing them imports none."""
    modules = pkgutil.iter_modules(import_module(package).__path__)
    return sorted(module.name for module in modules if module.name not in _NO_KINDS)


def class_of(package: str, kind: str, base: type[T]) -> type[T]:
    """The one subclass of `base` that the kind's module defines. It raises if that is missing or half written."""
    module = import_module(f"{package}.{kind}")
    found = [
        one
        for _, one in inspect.getmembers(module, inspect.isclass)
        if issubclass(one, base) and f"{one.__module__}.".startswith(f"{module.__name__}.")
    ]
    if len(found) != 1 or inspect.isabstract(found[0]):
        raise TypeError(f"{module.__name__} must define one subclass of {base.__name__}, with every abstract method")
    return found[0]
