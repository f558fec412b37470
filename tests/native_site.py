"""A synthetic hospital saved as claims or as an EHR, by SQL that shares nothing with the mapping code.

Its source codes are invented, and added to a copy of its vocabulary.
"""

import duckdb

from site_agent.config import Policy
from site_agent.creation import create_site
from site_agent.synth.generate import generate
from site_agent.synth.hospitals import HOSPITALS

_CODES = """
CREATE TABLE numbered AS
SELECT *, row_number() OVER (PARTITION BY domain_id ORDER BY concept_id) AS n FROM concept WHERE standard_concept = 'S';
CREATE TABLE codes AS
          SELECT concept_id, 'ICD9CM' AS vocabulary, printf('%03d.%d', 7 * n, n % 10) AS code
          FROM numbered WHERE domain_id = 'Condition'
UNION ALL SELECT concept_id, 'ICD10CM', printf('%s%02d.%d', chr(65 + (n % 20)::INT), n, n % 7)
          FROM numbered WHERE domain_id = 'Condition'
UNION ALL SELECT concept_id, 'ICD9CM', printf('V15.8%d', n) FROM numbered WHERE domain_id = 'Observation'
UNION ALL SELECT concept_id, 'ICD10CM', printf('Z72.%d', n) FROM numbered WHERE domain_id = 'Observation'
UNION ALL SELECT concept_id, 'NDC', printf('0%04d%04d%02d', 90 + n, 3 * n, n % 9) FROM numbered WHERE domain_id = 'Drug'
UNION ALL SELECT concept_id, 'CPT4', printf('%05d', 45000 + 13 * n) FROM numbered WHERE domain_id = 'Procedure';
UPDATE concept SET concept_code = printf('%d-%d', 2000 + 37 * n, n % 10) FROM numbered
WHERE concept.concept_id = numbered.concept_id AND concept.vocabulary_id = 'LOINC';
UPDATE concept SET concept_code = (800000 + 11 * n)::VARCHAR, vocabulary_id = 'RxNorm' FROM numbered
WHERE concept.concept_id = numbered.concept_id AND concept.domain_id = 'Drug';
CREATE TABLE added AS SELECT *, 900000000 + row_number() OVER (ORDER BY vocabulary, code) AS id FROM codes;
INSERT INTO concept BY NAME SELECT id AS concept_id, 'Invented code ' || code AS concept_name, domain_id,
    vocabulary AS vocabulary_id, 'Billing code' AS concept_class_id, code AS concept_code
    FROM added JOIN numbered USING (concept_id);
INSERT INTO concept_relationship BY NAME
SELECT id AS concept_id_1, concept_id AS concept_id_2, 'Maps to' AS relationship_id FROM added;

CREATE MACRO icd(day) AS CASE WHEN day < DATE '2015-10-01' THEN 'ICD9CM' ELSE 'ICD10CM' END;
CREATE MACRO member(id) AS printf('%07d', 31 * id);
CREATE MACRO us(day) AS strftime(day, '%m/%d/%Y');
CREATE MACRO uk(day) AS strftime(day, '%d/%m/%Y');
CREATE VIEW born AS SELECT *, make_date(year_of_birth::INT, month_of_birth::INT, day_of_birth::INT) AS birth
FROM person LEFT JOIN death USING (person_id);
CREATE VIEW findings AS
SELECT f.*, code FROM (
    SELECT person_id, condition_start_date AS day, visit_occurrence_id AS visit, condition_concept_id AS concept_id
    FROM condition_occurrence
    UNION ALL SELECT person_id, observation_date, visit_occurrence_id, observation_concept_id FROM observation
) f JOIN codes c ON c.concept_id = f.concept_id AND vocabulary = icd(day);
CREATE VIEW results AS SELECT m.*, concept_code FROM measurement m JOIN concept ON concept_id = measurement_concept_id
ORDER BY measurement_id;
"""

CLAIMS = {
    "members": """SELECT member(person_id) AS member_id, us(birth) AS dob, us(death_date) AS death_dt,
        if(gender_concept_id = 8532, 'F', 'M') AS gender, 10000 + person_id % 50 AS zip,
        CASE race_concept_id WHEN 8527 THEN 'White' WHEN 8516 THEN 'Black' WHEN 8515 THEN 'Asian' END AS race
        FROM born""",
    "eligibility": """SELECT member(person_id) AS member_id,
        strftime(observation_period_start_date, '%Y%m%d') AS eff_dt,
        strftime(observation_period_end_date, '%Y%m%d') AS term_dt FROM observation_period""",
    "medical_claims": f"""SELECT 'C' || v.visit_occurrence_id AS claim_id, member(v.person_id) AS member_id,
        us(coalesce(day, visit_start_date)) AS from_dt, us(visit_end_date) AS thru_dt,
        us(visit_end_date + 20) AS paid_dt,
        CASE visit_concept_id WHEN 9201 THEN '21' WHEN 9203 THEN '23' ELSE '11' END AS pos,
        if(icd(coalesce(day, visit_start_date)) = 'ICD9CM', '9', '0') AS icd_ind,
        {", ".join(f"dx[{n}] AS dx{n}" for n in range(1, 13))}
        FROM visit_occurrence v LEFT JOIN (
            SELECT visit, day, list(replace(code, '.', '') ORDER BY code) AS dx FROM findings GROUP BY ALL
        ) ON visit = v.visit_occurrence_id""",
    "service_lines": """SELECT member(person_id) AS member_id, 'C' || visit_occurrence_id AS claim_id,
        us(procedure_date) AS svc_dt, code AS proc_cd
        FROM procedure_occurrence JOIN codes ON concept_id = procedure_concept_id""",
    "pharmacy": """SELECT member(person_id) AS member_id, drug_exposure_start_date + 400 * undone AS fill_dt,
        concat_ws('-', code[2:5], code[6:9], code[10:]) AS ndc, days_supply, quantity AS qty,
        if(undone = 1, 'REVERSED', 'PAID') AS claim_status
        FROM drug_exposure JOIN codes ON concept_id = drug_concept_id, (VALUES (0), (1)) AS twice(undone)
        WHERE undone = 0 OR drug_exposure_id % 9 = 0 ORDER BY drug_exposure_id""",
    "lab_results": """SELECT member(person_id) AS member_id, measurement_date AS collected, concept_code AS loinc,
        value_as_number AS result, unit_source_value AS units FROM results""",
}

# Other names, long tables, dotted codes, day-first dates, ids with letters, and code columns with no telling name.
EHR = {
    "Demographics": """SELECT person_id AS RowKey, 'H' || person_id AS Chart, birth AS BirthDate,
        if(gender_concept_id = 8532, 'Female', 'Male') AS Administrative,
        CASE race_concept_id WHEN 8527 THEN 'Caucasian' WHEN 8516 THEN 'African American' WHEN 8515 THEN 'Asian'
        ELSE 'Declined' END AS Race FROM born""",
    "Mortality": "SELECT 'H' || person_id AS Who, death_date AS Registered FROM death",
    "Registration": """SELECT 'H' || person_id AS Who, observation_period_start_date AS Begins,
        observation_period_end_date AS Until FROM observation_period""",
    "Contacts": """SELECT visit_occurrence_id AS Id, 'H' || person_id AS Who, visit_start_date::TIMESTAMP AS Arrived,
        visit_end_date AS Discharged,
        CASE visit_concept_id WHEN 9201 THEN 'inpatient' WHEN 9203 THEN 'emergency' ELSE 'ambulatory' END AS Class
        FROM visit_occurrence""",
    "Findings": "SELECT 'H' || person_id AS Who, visit AS Encounter, uk(day) AS Noted, code AS Item FROM findings",
    "Orders": """SELECT 'H' || person_id AS Who, drug_exposure_start_date AS Start, drug_exposure_end_date AS Stop,
        concept_code::BIGINT AS Code, days_supply AS Duration
        FROM drug_exposure JOIN concept ON concept_id = drug_concept_id ORDER BY drug_exposure_id""",
    "Theatre": """SELECT 'H' || person_id AS Who, procedure_date AS Done, code AS OpCode
        FROM procedure_occurrence JOIN codes ON concept_id = procedure_concept_id""",
    "Flowsheet": """SELECT 'H' || person_id AS Who, measurement_date AS Taken, concept_code AS What,
        value_as_number AS Reading, replace(unit_source_value, 'mm[Hg]', 'mmHg') AS UoM FROM results""",
}

CLAIMS_MAPPING = """\
version: 1
source: claims
date_format: "%m/%d/%Y"
persons:
  - table: members
    person: member_id
    birth_date: dob
    sex: {column: gender, values: {F: female, M: male}}
    race: {column: race, values: {White: white, Black: black, Asian: asian}}
deaths:
  - {table: members, person: member_id, date: death_dt}
periods:
  - {table: eligibility, person: member_id, start: eff_dt, end: term_dt}
visits:
  - table: medical_claims
    person: member_id
    id: claim_id
    start: from_dt
    end: thru_dt
    kind: {column: pos, values: {21: inpatient, 23: emergency}, other: outpatient}
records:
  - table: medical_claims
    person: member_id
    start: from_dt
    visit: claim_id
    codes: [dx1, dx2, dx3, dx4, dx5, dx6, dx7, dx8, dx9, dx10, dx11, dx12]
    vocabulary: {column: icd_ind, values: {9: ICD9CM, 0: ICD10CM}}
    domain: condition
  - {table: service_lines, person: member_id, start: svc_dt, codes: proc_cd, vocabulary: CPT4, domain: procedure}
  - table: pharmacy
    person: member_id
    keep: {claim_status: PAID}
    start: fill_dt
    codes: ndc
    vocabulary: NDC
    domain: drug
    supply: days_supply
    quantity: qty
  - table: lab_results
    person: member_id
    start: collected
    codes: loinc
    vocabulary: LOINC
    domain: measurement
    value: result
    unit: units
"""


def save_population(folder, persons=300, seed=0, hospital="north"):
    """Writes omop/, and the same people as claims/ with claims.yaml and as ehr.duckdb; athena/ is for both."""
    generate(folder / "omop", HOSPITALS[hospital], persons, seed)
    (folder / "claims").mkdir()
    (folder / "athena").mkdir()
    with duckdb.connect() as db:
        for table in (folder / "omop").iterdir():
            files = table / "*.parquet" if table.is_dir() else table
            db.execute(f"CREATE TABLE {table.stem} AS FROM '{files}'")
        db.execute(_CODES)
        for name in ("concept", "concept_relationship", "concept_ancestor", "concept_synonym", "vocabulary"):
            db.execute(f"COPY {name} TO '{folder}/athena/{name.upper()}.csv' (DELIMITER '\t', QUOTE '')")
        for name, query in CLAIMS.items():
            db.execute(f"COPY ({query}) TO '{folder}/claims/{name}.csv'")
        db.execute(f"ATTACH '{folder}/ehr.duckdb' AS ehr")
        for name, query in EHR.items():
            db.execute(f"CREATE TABLE ehr.{name} AS {query}")
    (folder / "claims.yaml").write_text(CLAIMS_MAPPING)
    return folder


def make_native_site(folder, name="claims", policy=Policy(), **population):  # noqa: B008 - it is frozen
    """The folder of a site on claims files. The same people are in `folder / "omop"`."""
    save_population(folder, **population)
    create_site(folder / "site", name, str(folder / "claims.yaml"), folder / "athena", policy)
    return folder / "site"
