"""A site of 0.1.0 warns where a newer one declines, and does not know the keys that go with declining."""

import json

import anyio
import pytest

from fedcli.network import asking
from fedcli.network.connection import Timeouts
from specs.protocol.cells import to_arrow
from specs.protocol.messages import Disclosure, Problem, SiteDescription, StudyReply
from specs.protocol.tools import DescribeSite, Failure, SubmitStudy, pack
from tests.tiny_site import study_of

OLD = SiteDescription(
    name="old",
    version="0.1.0",
    features=["count", "compare"],
    disclosure=Disclosure(exact=False, min_cell=11, round_to=5, share_models=False),
    release="2026-01-01",
    persons=(96, 100),
    tables=["condition"],
    has_hierarchy=True,
    has_units=False,
)
STUDY = """
    concepts: {{ill: {{include: {{id: 1, domain: Condition}}}}}}
    events: {{ill: {{table: condition, concepts: ill}}, pill: {{table: drug, optional: {optional}}}}}
    cohort: {{entry: ill}}
    analyses: [{{kind: compare, target: {{sex: male}}, comparator: {{sex: female}}, outcome: ill, days: [1, 9], {use}}}]
"""
NO_DRUGS = "'pill' matches nothing here: the drug_exposure table is missing or empty."


class OldSite:
    name, timeouts = "old", Timeouts()

    def __init__(self, *warnings):
        self.warnings, self.calls = list(warnings), []

    async def ready(self):
        pass

    async def call(self, call):
        self.calls.append(call)
        if isinstance(call, DescribeSite):
            return pack(OLD)
        if call.precision:
            return pack(Failure(error=Problem(code="invalid_arguments", message="Extra inputs are not permitted.")))
        return pack(StudyReply(study_id="1", status="ok", site=OLD, warnings=self.warnings), to_arrow([]))


@pytest.mark.parametrize(
    ("warning", "use", "optional", "status"),
    [
        (NO_DRUGS, "covariates: pill", "false", "cannot_answer"),
        (NO_DRUGS, "covariates: pill", "true", "ok"),
        (NO_DRUGS, "negative_controls: pill", "false", "ok"),
        ("The vocabulary has no hierarchy, so only the listed concepts count.", "", "false", "cannot_answer"),
        ("The vocabulary does not know 999 of 'ill'.", "", "false", "ok"),
    ],
)
def test_its_number_stays_out_of_the_pool_where_a_newer_site_would_decline(warning, use, optional, status):
    site, study = OldSite(warning), study_of(STUDY.format(use=use, optional=optional))
    answer = anyio.run(
        asking.submit, site, study, SubmitStudy(spec=study.as_data(), request_id="1", precision="noisy"), lambda _: None
    )
    assert answer.status == status
    assert (answer.message or answer.warnings[0]).startswith(warning)
    assert status != "ok" or "version 0.1.0, which takes impossible dates" in answer.warnings[-1]
    assert all(key not in json.dumps(site.calls[-1].spec) for key in ("optional", "domain"))


def test_it_is_not_asked_to_check_a_study():
    answer = anyio.run(asking.check, site := OldSite(), study_of(STUDY.format(use="", optional="false")))
    assert "version 0.1.0, which cannot check" in answer.message and len(site.calls) == 1
