"""The only way from a request to the data and back: validate, permit, plan, compile, review, run, gate, audit."""

import datetime
import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import duckdb

from site_agent.compile.local import LocalData, NotWhole
from site_agent.compile.profile import Outline, Profile
from site_agent.compile.vocabulary import kin, names_of
from site_agent.config import Access, load_config
from site_agent.database import LedgerUnavailable
from site_agent.noisy_lane import COARSER, NoisyStudy, standing_of
from site_agent.plan import Compiled, CompiledForNoise, StudyPlan
from site_agent.privacy import gate
from site_agent.privacy.allowance import Allowances
from site_agent.privacy.tables import ExactTable
from site_agent.steward import permission
from site_agent.steward.audit import AuditLog
from site_agent.steward.notices import UNRECORDED, Declined, failure, held
from site_agent.version import VERSION
from site_agent.warehouse.drivers import WarehouseError
from site_agent.warehouse.remote import open_warehouse
from site_agent.warehouse.sql import sql
from site_agent.warehouse.store import Store
from specs.errors import InvalidInput
from specs.language.labels import stratum_key
from specs.language.load import parse
from specs.language.model import Study, analysis_kinds
from specs.language.omop import FIRST_LOCAL_CONCEPT, TABLES
from specs.language.resolution import is_resolved
from specs.protocol.cells import ATTRITION, DIAGNOSTICS, Cell, from_arrow
from specs.protocol.draws import Draw
from specs.protocol.messages import (
    CATALOGUE,
    DECLINES,
    NOISE,
    PRESENT,
    SOUND_DESIGNS,
    Disclosure,
    Precision,
    Problem,
    SiteDescription,
    StudyReply,
)
from specs.protocol.quantities import ATTRITION_QUANTITIES, DATA_CHECKS

C = TypeVar("C", Compiled, CompiledForNoise)
_ANYONE = Access()
_WITH_EVERY_STUDY = {ATTRITION: ATTRITION_QUANTITIES, DIAGNOSTICS: DATA_CHECKS}
_CHECK = "check"  # in place of the id of a study that is not run
_BEFORE_PLANNING = ("invalid_spec", "unresolved_spec")  # any later refusal follows a look at the warehouse
_NO_ROWS = "SELECT * FROM (:query) AS q LIMIT 0"
_STALE_VOCABULARY = "The warehouse's vocabulary has changed since the site copied it, so new concepts may be missed."
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Answer:
    reply: StudyReply
    release: gate.Release | None = None
    for_steward: "Answer | None" = None  # what leaves if they approve its release


@dataclass(frozen=True)
class Prepared:
    """A study that is allowed and compiled, in its lane."""

    plan: StudyPlan
    work: NoisyStudy | Compiled
    waits: str | None  # None if it needs no approval; otherwise why it does, if there is more to say than the rule


class Site:
    def __init__(self, folder: Path) -> None:
        self.folder, self.config = folder, load_config(folder)
        self.policy = self.config.policy
        limits = self.config.limits
        self.store = Store.open(folder, f"{limits.memory_gb:f}GB", f"{limits.spill_gb:f}GB")
        self.warehouse = open_warehouse(folder, self.config, self.store)
        self.local = LocalData(self.store, self.warehouse, self.policy.fewest)
        self.audit, self.allowances = AuditLog(folder), Allowances(folder)
        self.profile = Profile(self.local)
        self._described = self._description(self.profile.last_outline(), None)
        self._abandoned = False

    def abandon(self) -> None:
        """Stops the study from another thread, before the process ends. The server audits why."""
        self._abandoned = True
        self.warehouse.interrupt()

    def close(self) -> None:
        self.store.close()
        self.warehouse.close()

    def describe(self, requester: str | None = None) -> SiteDescription:
        """While a warehouse is out of reach, as it was last seen, or else as it was at the last import."""
        try:
            self.local.catch_up()
            self._describe_anew()
        except (WarehouseError, NotWhole) as error:
            log.warning("%s", error.message)
        return self._with_standing(self._described, requester) if requester else self._described

    def _describe_anew(self) -> None:
        described = self._description(self.profile.outline(), self.profile.capture)
        self.local.keep_found()
        self._described = described

    def _with_standing(self, site: SiteDescription, requester: str) -> SiteDescription:
        standing = standing_of(requester, self.config, self.allowances)
        if standing and standing.trusted:  # for whom one row puts a table in use, and the size is as any count
            with suppress(WarehouseError):
                size = gate.protect(self.local.persons, self.policy)
                tables = [name for name, table in TABLES.items() if self.local.is_filled(table.cdm_name)]
                site = site.model_copy(update={"persons": (int(size.low), int(size.high)), "tables": tables})
        return site.model_copy(update={"standing": standing})

    def _description(self, outline: Outline, capture: tuple[datetime.date, datetime.date] | None) -> SiteDescription:
        catalog, policy = self.store.catalog, self.policy
        return SiteDescription(
            name=self.config.name,
            version=VERSION,
            features=[*analysis_kinds(), DECLINES, SOUND_DESIGNS, NOISE, CATALOGUE, PRESENT],
            disclosure=Disclosure(
                exact=policy.public_data,
                min_cell=policy.min_cell,
                round_to=policy.round_to,
                share_models=policy.share_models or policy.public_data,
                synthetic=policy.synthetic,
            ),
            release=self.local.release,
            cdm_version=catalog.cdm_version,
            vocabulary_version=catalog.vocabulary_version,
            persons=gate.roughly(outline.persons, policy),
            years=capture and (capture[0].year, capture[1].year),
            covers=capture,
            tables=outline.tables,
            has_hierarchy=catalog.has_hierarchy,
            has_units=outline.has_units,
            data_checks={name: gate.roughly(n, policy) for name, n in outline.data_checks.items() if capture},
        )

    def answer(
        self, spec: object, requester: str, study_id: str, approved: bool = False, precision: Precision | None = None
    ) -> Answer:
        """Runs a study, or if `approved` a held one. It never raises, and releases only what the audit log holds."""

        def work() -> Answer:
            try:
                return self._run(self.prepare(_validated(spec), requester, precision), requester, study_id, approved)
            finally:
                if not self._abandoned:
                    self.allowances.give_back(requester, study_id)

        return self._audited(work, spec, requester, study_id)

    def check(
        self, spec: object, requester: str, precision: Precision | None = None, approved: bool = False
    ) -> StudyReply:
        """What a study would be told, short of running it: `ok` here means that it would be answered."""

        def verdict() -> Answer:
            prepared = self.prepare(_validated(spec), requester, precision)
            reply = StudyReply(study_id=_CHECK, status="ok", site=self._described)
            if prepared.waits is not None and not approved:
                reply = held(_CHECK, "held_before_run", self._described, prepared.waits)
            elif self.config.access_of(requester).review == "before_run_and_release":
                reply = held(_CHECK, "held_before_release", self._described)
            cost, coarser = prepared.work.quote() if isinstance(prepared.work, NoisyStudy) else (None, False)
            warnings = prepared.plan.warnings() + [COARSER] * coarser
            return Answer(reply.model_copy(update={"warnings": warnings, "cost": cost}))

        return self._audited(verdict, spec, requester, _CHECK, is_check=True).reply

    def _audited(
        self, work: Callable[[], Answer], spec: object, requester: str, study_id: str, *, is_check: bool = False
    ) -> Answer:
        try:
            answer = self._told(work, requester, study_id)
        except LedgerUnavailable as error:
            log.error("study %s could not be charged: %s", study_id, error.message)
            answer = Answer(failure(study_id, UNRECORDED))
        except (duckdb.OutOfMemoryException, MemoryError):
            log.exception("study %s ran out of memory", study_id)
            answer = Answer(failure(study_id, "out_of_memory"))
        except WarehouseError as error:
            log.error("study %s failed: %s", study_id, error.message)
            answer = Answer(failure(study_id, error.cause))
        except Exception:
            log.exception("study %s failed", study_id)  # an engine's text can quote a patient row: it stays here
            answer = Answer(failure(study_id, "engine_error"))
        if self._abandoned:
            return Answer(failure(study_id, "cancelled"))
        facts = {
            "requester": requester,
            "study_id": None if is_check else study_id,
            "spec": spec,
            "policy": self.config.rules_of(requester),
            "agent_version": VERSION,
            "reply": answer.reply.model_dump(mode="json", exclude_defaults=True),
        }
        try:
            if answer.release:
                self.audit.write_release(answer.release.arrow, **facts)
            else:
                self.audit.write("checked" if is_check else answer.reply.status, **facts)
        except (OSError, ValueError, RecursionError):
            log.exception("study %s could not be audited", study_id)
            return Answer(failure(study_id, UNRECORDED))
        return answer

    def _told(self, work: Callable[[], Answer], requester: str, study_id: str) -> Answer:
        """The answer or the refusal, with the requester's standing after it."""
        try:
            answer = work()
        except NotWhole as refusal:
            problem = Problem(code=refusal.why.code, message=refusal.message, suggestion=refusal.suggestion)
            answer = Answer(StudyReply(study_id=study_id, status=refusal.why.status, error=problem))
        except Declined as declined:
            site = self.describe() if declined.code in _BEFORE_PLANNING else self._described
            answer = Answer(
                StudyReply(study_id=study_id, status=declined.status, error=Problem.of(declined), site=site)
            )
        site = self._with_standing(answer.reply.site or self._described, requester)
        return replace(answer, reply=answer.reply.model_copy(update={"site": site}))

    def preview(self, study: Study, requester: str) -> tuple[list[Cell], StudyPlan]:
        """The cells of the answer for a cohort of nobody. The study reads no record."""
        compiled = self.compile(study, self.config.access_of(requester))
        checks = dict.fromkeys(self.local.data_checks, 0)
        nobody = compiled.run(lambda query: self.warehouse.fetch(sql(_NO_ROWS, query=query)), checks)
        return from_arrow(gate.release(nobody, self.policy).arrow), compiled.plan

    def plan(self, study: Study, access: Access) -> StudyPlan:
        """Raises `Declined` unless the study is allowed and can be answered here, or `NotWhole` during a load."""
        self.local.catch_up()
        self.local.check_whole()
        self._describe_anew()
        withheld = kin(self.store, access.excluded_concepts)
        if self.local.vocabulary_is_stale and withheld:  # a new descendant would not be withheld
            raise Declined("failed", "stale_vocabulary", _STALE_VOCABULARY, "Ask its staff to run site-agent refresh.")
        plan = StudyPlan(study, self.local, withheld, access.tables, access.trusted)
        _refuse(permission.refusals(plan, access))
        if obstacle := plan.obstacle():
            raise Declined("cannot_answer", "unavailable", obstacle.sentence, obstacle.mend)
        return plan

    def compile(self, study: Study, access: Access = _ANYONE) -> Compiled:
        """For an answer without noise."""
        return self._allowed(self.plan(study, access).compile(capped=not self.policy.public_data), access)

    def prepare(self, study: Study, requester: str, precision: Precision | None) -> Prepared:
        """Raises `Declined` as `plan` does. Whatever it learnt of the profile is kept before any of it shows."""
        try:
            return self._in_its_lane(study, requester, precision)  # planning has found the facts behind its warnings
        finally:
            self.local.keep_found()

    def _in_its_lane(self, study: Study, requester: str, precision: Precision | None) -> Prepared:
        """Only public data, a trusted requester or an approval gives an answer without noise."""
        access = self.config.access_of(requester)
        plan, reviewed = self.plan(study, access), None if access.review == "none" else ""
        if self.policy.public_data or access.trusted:
            waits = reviewed
        elif why := _why_not_noisy(plan, precision):
            waits = reviewed if self.policy.synthetic else why
        else:
            compiled, coarse = self._allowed(plan.compile_for_noise(), access), precision == "coarse"
            return Prepared(
                plan, NoisyStudy(compiled, requester, coarse, self.config, self._described, self.allowances), reviewed
            )
        return Prepared(plan, self._allowed(plan.compile(capped=not self.policy.public_data), access), waits)

    def _allowed(self, compiled: C, access: Access) -> C:
        """Raises `Declined` if the SQL reads what is not allowed, or the answer would be too large."""
        _refuse(permission.refusals_of_sql(compiled, access))
        if (cells := compiled.cells) > (most := self.config.limits.cells):
            message = f"The answer would have {cells:,} cells here; the limit is {most:,}."
            raise Declined("refused", "too_large", message, "Use fewer strata, wider bands or a shorter `period`.")
        return compiled

    def _run(self, prepared: Prepared, requester: str, study_id: str, approved: bool) -> Answer:
        if prepared.waits is not None and not approved:
            return Answer(held(study_id, "held_before_run", self._described, prepared.waits))
        work, cost, warnings = prepared.work, None, prepared.plan.warnings()
        if isinstance(work, NoisyStudy):
            paid, cost = work.run(study_id, lambda: self._measured(work.compiled, requester, study_id))
            release, warnings = gate.release_paid(paid), warnings + [COARSER] * paid.coarser
        else:
            release = gate.release(work.run(self.warehouse.fetch, self.local.data_checks), self.policy)
            self.local.check_whole()
        _check_declared(prepared.plan.study, release.cells)
        names = self.concept_names({int(one.stratum["concept"]) for one in release.cells if "concept" in one.stratum})
        site = self._described.model_copy(update={"data_end": prepared.plan.data_end})
        reply = StudyReply(study_id=study_id, status="ok", warnings=warnings, site=site, concept_names=names, cost=cost)
        if self.config.access_of(requester).review == "before_run_and_release":
            return Answer(held(study_id, "held_before_release", reply.site), for_steward=Answer(reply, release))
        return Answer(reply, release)

    def _measured(self, compiled: CompiledForNoise, requester: str, study_id: str) -> list[ExactTable]:
        """Whether a query fails can turn on one person, and has no noise. So a requester gets no second try at that."""
        try:
            exact = compiled.run(self.warehouse.fetch)
        except Exception:
            if not self._abandoned:  # the server knows why it was stopped
                self.allowances.suspend(requester, study_id)
            raise
        self.local.check_whole()
        return exact

    def concept_names(self, ids: Iterable[int]) -> dict[int, str]:
        """Names standard concepts, but never the site's own, whose names may be free text."""
        return names_of(self.store, (one for one in ids if 0 < one < FIRST_LOCAL_CONCEPT))


def _why_not_noisy(plan: StudyPlan, precision: Precision | None) -> str | None:
    if kind := next((one.analysis.kind for one in plan.analyses if not one.has_noisy_lane), None):
        return f"`{kind}` cannot be answered with noise."
    if precision is None:
        return "It came from a program that cannot read noise: from version 0.2, fed gets most answers at once."
    return "It asks for counts without noise." if precision == "precise" else None


def _validated(spec: object) -> Study:
    try:
        study = parse(spec)
        if is_resolved(study):
            return study
    except InvalidInput as error:
        mend = f"{error.suggestion} This site runs version {VERSION}."
        raise Declined("refused", "invalid_spec", error.message, mend) from None
    message = "The spec has relative dates or unstated defaults."
    raise Declined("refused", "unresolved_spec", message, "Send it with `fed run`, which resolves them.")


def _refuse(reasons: Iterable[str]) -> None:
    for reason in reasons:
        raise Declined("refused", "not_allowed", reason, "Change the spec, or ask the site's steward for access.")


def _check_declared(study: Study, cells: list[Cell] | list[Draw]) -> None:
    """A cell that its kind does not declare is a fault in this program, and fails the study."""
    analyses, strata = {one.label: one for one in study.analyses}, set(map(stratum_key, study.by))
    for label, name, keys in {(cell.analysis, cell.quantity, frozenset(cell.stratum)) for cell in cells}:
        usual = any(one.name == name and keys == set(one.keys) for one in _WITH_EVERY_STUDY.get(label, ()))
        if not (usual or (label in analyses and analyses[label].may_send(name, keys - strata))):
            raise TypeError(f"'{label}' does not declare the cell '{name}' with the keys {sorted(keys)}")
