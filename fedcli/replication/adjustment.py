"""A protocol's control of confounding, as covariates, matching and negative controls."""

import re
from collections.abc import Iterator

from fedcli.grammar.draft import Data
from fedcli.replication.eligibility import criterion
from fedcli.replication.worksheet import Worksheet, why
from specs.errors import NotUnderstood

_ALWAYS_ADJUSTED = re.compile(r"age|sex|gender|(calendar|index) year|year( of (index|entry))?", re.IGNORECASE)
_UNLIKE_MATCHING = {
    "weighting": "weighted by the propensity score",
    "stratification": "stratified on the propensity score or the covariates",
    "regression": "adjusted by regression",
    "randomisation": "randomised its arms",
}


def covariates(sheet: Worksheet) -> Iterator[Data]:
    for text in dict.fromkeys(sheet.protocol.adjustment.covariates):
        if not _ALWAYS_ADJUSTED.fullmatch(text):
            try:
                yield {"name": text, "where": _covariate(sheet, text)}
            except NotUnderstood as error:
                sheet.depart("adjustment", f"The covariate '{text}' was left out. {why(error)}")


def _covariate(sheet: Worksheet, text: str) -> Data:
    try:
        term = sheet.term(text)
    except NotUnderstood:
        return criterion(sheet, 0, text) | {"name": None}
    if term.meaning.tables[0] == "measurement":
        sheet.depart(
            "adjustment",
            f"The covariate '{text}' says only whether it was measured. For its value, write a threshold.",
        )
    return {"has": sheet.draft.records([term]), "days": [None, -1]}


def matching(sheet: Worksheet) -> Data | None:
    stated = sheet.protocol.adjustment
    if stated.method == "none":
        return None
    if how := _UNLIKE_MATCHING.get(stated.method):
        sheet.depart(
            "adjustment",
            f"The original {how}. Here each site matches 1:1 on a propensity score, so the ratio describes the "
            "target's users who found a match, and only what is recorded is balanced.",
        )
    else:
        sheet.draft.choose("Matching is greedy, within each site.")
        if not stated.ratio:
            sheet.assume("adjustment", "the matching ratio", "it is 1:1")
        elif stated.ratio > 2:
            sheet.depart("adjustment", f"The original matched 1:{stated.ratio}. Here it is 1:2, the most there is.")
        if not stated.caliper:
            sheet.assume("adjustment", "a caliper", "it is 0.2 standard deviations of the score's logit")
    unstated = not (stated.covariates or stated.all_common)
    if unstated:
        sheet.assume("adjustment", "covariates", "the score uses all common earlier conditions and drugs")
    sheet.draft.choose("The propensity score always holds age, sex and calendar year.")
    ratio = min(stated.ratio or 1, 2)
    return {"ratio": ratio, "caliper": stated.caliper or 0.2, "all_common": stated.all_common or unstated}


def negative_controls(sheet: Worksheet) -> Iterator[str]:
    for text in sheet.protocol.negative_controls:
        try:
            yield sheet.draft.records([sheet.term(text)])
        except NotUnderstood as error:
            sheet.depart("diagnostics", f"The negative control '{text}' was left out. {why(error)}")
