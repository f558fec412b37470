"""Faults that a user can mend. Both command lines print them without a traceback."""

from collections.abc import Sequence


class FedError(Exception):
    """What went wrong, and the next step to take."""

    exit_code = 1

    def __init__(self, message: str, suggestion: str = "") -> None:
        super().__init__(message, suggestion)
        self.message = message
        self.suggestion = suggestion

    def __str__(self) -> str:
        return f"{self.message}\n{self.suggestion}".strip()


class InvalidInput(FedError):
    """A spec, sites file, data folder or option that cannot be used as it is."""

    exit_code = 2


class NotUnderstood(FedError):
    """A question with words that could not be placed, or with more than one reading.

    `offers` are up to three whole questions that can be read instead.
    """

    exit_code = 4

    def __init__(self, message: str, suggestion: str = "", offers: Sequence[str] = ()) -> None:
        super().__init__(message, suggestion)
        self.offers = tuple(offers)

    def __str__(self) -> str:
        listed = [f"  {number}. {offer}" for number, offer in enumerate(self.offers, 1)]
        return "\n".join([super().__str__(), *(["You could ask:", *listed] if listed else [])])


class Rejected(FedError):
    """A tool call that is not carried out, in words that its caller may see."""

    def __init__(self, code: str, message: str, suggestion: str) -> None:
        super().__init__(message, suggestion)
        self.code = code


Place = tuple[str | int, ...]


class Fault(Exception):
    """A fault at a place in a spec. The loader adds the file and the line."""

    def __init__(self, place: Place, problem: str, mend: str = "") -> None:
        super().__init__(place, problem, mend)
        self.place, self.problem, self.mend = place, problem, mend
