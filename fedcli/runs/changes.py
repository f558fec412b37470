"""What was different about the sites when a study was run again."""

from collections.abc import Iterator, Sequence

from fedcli.answers import SiteAnswer

_COMPARED = {"release": "data release", "vocabulary_version": "vocabulary", "version": "agent version"}


def site_changes(run_id: str, before: Sequence[SiteAnswer], after: Sequence[SiteAnswer]) -> Iterator[str]:
    earlier = {answer.name: answer for answer in before}
    for answer in after:
        old = earlier.pop(answer.name, None)
        if answer.status == "ok" and (old is None or old.status != "ok"):
            yield f"{answer.name} answered, and was not part of the result of run {run_id}."
        elif old and old.description and answer.description:
            for key, words in _COMPARED.items():
                was, now = (getattr(one.description, key) or "unknown" for one in (old, answer))
                if was != now:
                    yield f"{answer.name}: its {words} is {now}; in run {run_id} it was {was}."
    for name in earlier:
        yield f"{name} was asked in run {run_id}, and is not among these sites."
