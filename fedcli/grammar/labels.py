"""A label says no more than the result that follows it: "severe renal impairment (eGFR < 30)"."""

import re
from dataclasses import replace

from fedcli.grammar.lexicon import sense
from fedcli.grammar.logic import combine, terms_in
from fedcli.grammar.pieces import Match, Piece, two_readings

LABELLED = "mark? (term|unknown) people? (open|link? defined|stop|verb)+ term (link+ term)* close?"
_DEGREES = (
    "severe|moderate|significant|adequate|normal|abnormal|impaired|poor|poorly|controlled|uncontrolled|clinically"
)
_STATES = "function|dysfunction|impairment|insufficiency|disease|failure|chronic|morbid|morbidly|arterial"
_LABELS = {
    "body_mass_index": "obese|obesity|overweight|underweight",
    "egfr|creatinine": "renal|kidney|ckd",
    "aminotransferase|bilirubin|phosphatase": "hepatic|liver",
    "blood_pressure": "hypertension|hypotension|hypertensive",
    "hemoglobin|hematocrit|platelet|neutrophil|white": "ana?emia|(thrombocyto|neutro)penia|bone|marrow|ha?ematologic",
    "potassium|sodium|calcium|glucose|triglycerides": r"hyp(o|er)\w+a?emia",
    "lvef": "left|ventricular|systolic|lv",
}


def labelled(found: Match, shares: bool) -> list[Piece] | None:
    at = next(n for n, piece in enumerate(found) if piece.kind in ("open", "defined", "stop", "verb", "link"))
    inner = [piece for piece in found[at:] if piece.kind in ("term", "link")]
    inner = inner[next(n for n, piece in enumerate(inner) if piece.kind == "term") :]
    results = terms_in(*(piece.value for piece in inner if piece.kind == "term"))
    label, by_verb = found[1 if found[0].kind == "mark" else 0], [one.text for one in found if one.kind == "verb"]
    if not all(term.result for term in results) or len(found.all("open")) != len(found.all("close")):
        return None
    own = "|".join(words for keys, words in _LABELS.items() if any(re.search(keys, one.meaning.key) for one in results))
    words = label.text.split()
    says = own and any(re.fullmatch(own, word) for word in words)
    says = says and all(re.fullmatch(f"{own}|{_DEGREES}|{_STATES}", word) for word in words)
    if by_verb and (shares or by_verb != ["with"] or not (label.kind == "unknown" or "obes" in label.text)):
        return None
    marks = [one for one in found[:1] if one.kind == "mark" and sense(one.value).when not in ("high", "low")]
    if says or found.all("defined"):
        return [*marks, replace(label, kind="open"), *inner, replace(label, kind="close")]
    if found.all("open") and label.kind == "term" and len(inner) == 1:
        return [*marks, *found.make("term", combine("all", [label.value, inner[0].value]))]
    return None


def refuse_negated_label(found: Match) -> None:
    """In "non-obese (BMI < 28)", the result may be that of the obese or of the others."""
    raise two_readings(f"not {found[-1].text}", found[-1].text, [(found.whole.span, found[-1].text)])
