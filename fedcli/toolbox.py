"""Everything that can be done with a network of sites, for the command line or a script."""

import datetime
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from fedcli import planning
from fedcli.assistant.settings import Settings, model_settings
from fedcli.hub import Hub, Spec
from fedcli.planned import Planned
from specs.language.model import Study

if TYPE_CHECKING:
    from fedcli.reported import ReportedResult


class Toolbox(Hub):
    """A hub that also plans questions."""

    def __init__(
        self,
        sites: str | os.PathLike[str] | None = None,
        *,
        demo: bool = False,
        as_of: datetime.date | str | None = None,
        only: Sequence[str] = (),
        model: str | None = None,
        precise: bool = False,
    ) -> None:
        """`only` names the sites to ask, if not all. `model` and `precise` are as `--model` and `--precise`."""
        super().__init__(sites, demo, as_of, only, precise)
        self._model = model

    @cached_property
    def model(self) -> Settings | None:
        """The model that plans, or None if the grammar does."""
        return model_settings(self._model)

    def check(self, spec: Spec) -> Study:
        """The validated and resolved study, as it would travel."""
        return self.checked(spec).study

    def plan(self, question: str, earlier: Planned | None = None, *, may_run: bool = False) -> Planned:
        """The question may follow up an `earlier` plan. With `may_run`, a model may try studies out."""
        if self.model:
            return planning.by_model(self, self.model, question, earlier, may_run)
        return planning.by_grammar(self, question, earlier)

    def plan_feasibility(
        self, path: Path, *, outcome: str | None = None, strict: bool = False, **options: float | None
    ) -> Planned:
        """From a spec, a text or table of inclusions and exclusions, or a record of ClinicalTrials.gov.

        `options` are keys of the analysis. With `strict`, a criterion that is not assessed is refused.
        """
        given = {key: value for key, value in options.items() if value is not None}
        model = None if planning.is_spec(path) else self.model
        return planning.of_criteria(self, model, path, outcome, given, strict)

    def ask(self, question: str) -> "ReportedResult":
        return self.answer(self.plan(question, may_run=True))
