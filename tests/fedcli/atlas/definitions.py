"""Small ATLAS cohorts, one for each part of Circe's language."""

ILLNESS, DRUG, LAB, VISIT, WOMEN, CODES, NOTHING = range(7)


def concepts(*ids, domain="Condition"):
    return [{"CONCEPT_ID": one, "CONCEPT_NAME": f"Concept {one}", "DOMAIN_ID": domain} for one in ids]


def item(number, domain="Condition", **flags):
    return {"concept": concepts(number, domain=domain)[0], **flags}


SETS = [
    ("[PL] Illness", [item(10, includeDescendants=True), item(11, isExcluded=True, includeDescendants=True)]),
    ("Drug", [item(20, "Drug", includeDescendants=True), item(21, "Drug")]),
    ("Lab", [item(30, "Measurement"), item(31, "Measurement")]),
    ("Hospital stay", [item(9201, "Visit", includeDescendants=True)]),
    ("Women", [item(8532, "Gender")]),
    ("Codes", [item(40, includeDescendants=True, includeMapped=True), item(41, isExcluded=True, includeMapped=True)]),
    ("Nothing", []),
]


def of(kind, codeset=None, **attributes):
    return {kind: {"CodesetId": codeset, **attributes}}


def illness(**attributes):
    return of("ConditionOccurrence", ILLNESS, **attributes)


def drug(**attributes):
    return of("DrugExposure", DRUG, **attributes)


def lab(**attributes):
    return of("Measurement", LAB, **attributes)


def stay(**attributes):
    return of("VisitOccurrence", VISIT, **attributes)


def compare(op, value, extent=None):
    return {"Op": op, "Value": value, "Extent": extent}


def window(first=None, last=None, **flags):
    def point(days, side):
        return {"Coeff": side} if days is None else {"Days": abs(days), "Coeff": -1 if days < 0 else 1}

    return {"Start": point(first, -1), "End": point(last, 1), **flags}


def counted(criterion, sign=">=", count=1, days=(-30, 30), distinct=None, **more):
    occurrence = {"Type": ("==", "<=", ">=").index(sign), "Count": count}
    occurrence |= {"IsDistinct": bool(distinct), "CountColumn": distinct}
    return {"Criteria": criterion, "StartWindow": window(*days), "Occurrence": occurrence, **more}


def group(*criteria, kind="ALL", **more):
    return {"Type": kind, "CriteriaList": list(criteria), **more}


def cohort(*entries, limits=("All", "All", "All"), rules=(), observed=(0, 0), pad=0, **more):
    return {
        "ConceptSets": [
            {"id": n, "name": name, "expression": {"items": items}} for n, (name, items) in enumerate(SETS)
        ],
        "PrimaryCriteria": {
            "CriteriaList": list(entries or [illness()]),
            "ObservationWindow": {"PriorDays": observed[0], "PostDays": observed[1]},
            "PrimaryCriteriaLimit": {"Type": limits[0]},
        },
        "QualifiedLimit": {"Type": limits[1]},
        "ExpressionLimit": {"Type": limits[2]},
        "InclusionRules": [{"name": f"Rule {n}", "expression": rule} for n, rule in enumerate(rules, 1)],
        "EndStrategy": {"DateOffset": {"DateField": "EndDate", "Offset": 2}},
        "CollapseSettings": {"CollapseType": "ERA", "EraPad": pad},
        **more,
    }


def ruled(*criteria, **more):
    return cohort(rules=[group(*criteria, **more)])


def people(**attributes):
    return ruled(DemographicCriteriaList=[attributes])


def adjusted(start, later, end, longer):
    return {"StartWith": f"{start}_DATE", "StartOffset": later, "EndWith": f"{end}_DATE", "EndOffset": longer}


TWO = concepts(60, 61)
AFTER_2015, IN_2016 = compare("gt", "2015-6-1"), compare("bt", "2016-01-01", "2016-12-31")
THREE = [counted(drug()), counted(lab()), counted(stay())]
ERA = {"EraLength": compare("gte", 10), "AgeAtEnd": compare("gt", 40), "EraEndDate": AFTER_2015}

COHORTS = {
    "condition attributes": cohort(
        illness(ConditionType=TWO, ConditionStatus=TWO, OccurrenceEndDate=AFTER_2015, VisitType=TWO),
        illness(ConditionType=TWO, ConditionTypeExclude=True, ProviderSpecialty=TWO, Age=compare("!bt", 30, 50.9)),
    ),
    "first, then other filters": cohort(illness(First=True, ConditionSourceConcept=CODES, Age=compare("!eq", 40))),
    "drug attributes": cohort(
        drug(DaysSupply=compare("bt", 1, 30), Refills=compare("eq", 0), Quantity=compare("gt", 2.5), RouteConcept=TWO),
        drug(DrugType=TWO, OccurrenceEndDate=IN_2016, DrugSourceConcept=CODES),
    ),
    "measurement attributes": cohort(
        lab(ValueAsNumber=compare("lte", 6.50004), Unit=TWO, RangeLow=compare("lt", 3), RangeHigh=compare("gt", 4)),
        lab(RangeLowRatio=compare("lt", 0.5), MeasurementType=TWO),
        lab(RangeHighRatio=compare("gte", 3), ValueAsConcept=TWO),
    ),
    # Circe's SQL for Abnormal runs only beside ValueAsConcept.
    "abnormal": cohort(lab(Abnormal=True, ValueAsConcept=concepts(60, 61, 4155142, 4155143))),
    "other records": cohort(
        of("ProcedureOccurrence", CODES, Quantity=compare("gte", 2), ProcedureType=TWO),
        of("DeviceExposure", CODES, Quantity=compare("lt", 3), OccurrenceEndDate=AFTER_2015),
        of("Observation", CODES, ValueAsNumber=compare("!bt", 1, 2), ObservationType=TWO),
        of("Specimen", CODES, Quantity=compare("gt", 0.5), SpecimenType=TWO),
        of("Death", CODES, DeathType=TWO, Gender=concepts(8507)),
    ),
    "visits": cohort(
        stay(
            VisitLength=compare("gt", 2), VisitType=TWO, OccurrenceStartDate=compare("!bt", "2016-01-01", "2016-12-31")
        ),
        of("VisitDetail", VISIT, VisitDetailLength=compare("lte", 3), Age=compare("gte", 50)),
    ),
    "eras": cohort(
        of("ConditionEra", ILLNESS, OccurrenceCount=compare("gt", 1), **ERA),
        of("DrugEra", DRUG, First=True, AgeAtStart=compare("lt", 60), EraStartDate=AFTER_2015),
        of("DoseEra", DRUG, DoseValue=compare("gte", 2.5), Unit=TWO, **ERA),
    ),
    "observation periods": cohort(of("ObservationPeriod", First=True, PeriodLength=compare("gt", 700))),
    "own period": cohort(
        of("ObservationPeriod", UserDefinedPeriod={"StartDate": "2016-01-01", "EndDate": "2016-12-31"}),
        of("PayerPlanPeriod", PayerConcept=CODES, UserDefinedPeriod={"EndDate": "2018-03-01"}),
        observed=(30, 0),
    ),
    "attributes as concept sets": cohort(
        lab(UnitCS={"CodesetId": CODES}, GenderCS={"CodesetId": WOMEN}, VisitTypeCS={"CodesetId": VISIT}),
        drug(DrugTypeCS={"CodesetId": CODES, "IsExclusion": True}, GenderCS={"CodesetId": WOMEN, "IsExclusion": True}),
    ),
    "date adjustments": cohort(
        illness(DateAdjustment=adjusted("START", 3, "END", 0), OccurrenceStartDate=AFTER_2015),
        drug(DateAdjustment=adjusted("END", 0, "END", 5), First=True),
        stay(DateAdjustment=adjusted("END", -2, "START", 1)),
        lab(DateAdjustment=adjusted("START", -4, "START", 9)),
        of("Death", DateAdjustment=adjusted("END", -9, "START", 0)),
    ),
    "race and ethnicity": people(Race=concepts(8527), Ethnicity=concepts(38003564), Gender=concepts(8532, 0)),
    "dates of entry": people(OccurrenceStartDate=AFTER_2015, OccurrenceEndDate=compare("lte", "2019-01-01")),
    "at least": ruled(*THREE, counted(drug(), ">=", 0), kind="AT_LEAST", Count=3),
    "at most": ruled(*THREE, kind="AT_MOST", Count=1),
    "none of": ruled(*THREE, kind="AT_MOST", Count=0),
    "empty groups": cohort(rules=[group(), group(counted(drug()), Groups=[group(kind="ANY")])]),
    "empty concept set": ruled(counted(of("Measurement", NOTHING), "==", 0), counted(drug(), "<=", 1)),
    "exact counts": ruled(counted(drug(), "==", 2), counted(lab(), "<=", 0)),
    "distinct": ruled(
        *[counted(drug(), ">=", 2, distinct=column) for column in ("DOMAIN_CONCEPT", "START_DATE")],
        counted(lab(), "==", 1, distinct="VISIT_ID"),
    ),
    "same visit": ruled(counted(drug(), RestrictVisit=True), counted(of("DrugEra", DRUG), "==", 0, RestrictVisit=True)),
    "windows on ends": ruled(
        counted(drug(), StartWindow=window(0, None, UseEventEnd=True, UseIndexEnd=True)),
        counted(stay(), days=(None, 0), EndWindow=window(0, None)),
    ),
    "two windows on the start": ruled(counted(drug(), days=(-9, 99999), EndWindow=window(-20, 5, UseEventEnd=False))),
    "outside observation": ruled(
        counted(drug(CorrelatedCriteria=group(counted(lab(), "==", 0))), days=(None, 0), IgnoreObservationPeriod=True)
    ),
    "last entry": cohort(illness(), drug(), limits=("Last", "All", "All"), observed=(30, 10)),
    "last qualified": cohort(
        limits=("All", "Last", "All"), AdditionalCriteria=group(THREE[0]), rules=[group(THREE[1])]
    ),
    "last included": cohort(limits=("All", "First", "Last"), rules=[group(THREE[0])]),
    "limit of empty criteria": cohort(limits=("All", "First", "All"), AdditionalCriteria=group()),
    "first entry, then rules": cohort(limits=("First", "All", "Last"), rules=[group(THREE[0])], observed=(365, 0)),
    "drug eras": cohort(drug(), EndStrategy={"CustomEra": {"DrugCodesetId": DRUG, "GapDays": 30, "Offset": 7}}, pad=9),
    "fixed supply": cohort(drug(), EndStrategy={"CustomEra": {"DrugCodesetId": DRUG, "DaysSupplyOverride": 14}}),
    "deaths alone": cohort(of("Death")),
    "censoring": cohort(EndStrategy=None, CensoringCriteria=[drug(First=True), of("Death")]),
    "censor window": cohort(pad=60, CensorWindow={"StartDate": "2015-01-01", "EndDate": "2018-06-30"}),
    "open censor window": cohort(limits=("First",) * 3, EndStrategy=None, CensorWindow={"StartDate": "2017-01-01"}),
}
