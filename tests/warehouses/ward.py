"""A small database that a test can change: 100 persons, of whom the first 30 are ill."""

from dataclasses import dataclass

from tests.tiny_site import cells_of

SCHEMA = """
CREATE SCHEMA IF NOT EXISTS cdm; CREATE SCHEMA IF NOT EXISTS vocab;
CREATE TABLE cdm.person AS
    SELECT n AS person_id, 8532 AS gender_concept_id, 1960 AS year_of_birth FROM generate_series(1, 100) n;
CREATE TABLE cdm.observation_period AS SELECT person_id, DATE '2010-01-01' AS observation_period_start_date,
    DATE '2020-12-31' AS observation_period_end_date FROM cdm.person;
CREATE TABLE cdm.condition_occurrence AS SELECT person_id, 201826 AS condition_concept_id,
    DATE '2015-06-01' AS condition_start_date FROM cdm.person WHERE person_id <= 30;
CREATE TABLE cdm.cdm_source AS SELECT DATE '2021-02-01' AS source_release_date;
CREATE TABLE vocab.concept (concept_id int, concept_name text, domain_id text, standard_concept char(1));
INSERT INTO vocab.concept VALUES (201826, 'Type 2 diabetes', 'Condition', 'S'), (7, 'Lab', 'Measurement', 'S');
CREATE TABLE vocab.concept_ancestor AS SELECT 1 AS ancestor_concept_id, 201826 AS descendant_concept_id;
CREATE TABLE vocab.vocabulary AS SELECT 'None' AS vocabulary_id, 'v5 2021' AS vocabulary_version;
"""

ILL = """
    concepts: {diabetes: {include: [201826]}}
    events: {diabetes: {table: condition, concepts: diabetes}}
    cohort: {entry: diabetes}
    analyses: [{kind: count}]
"""


@dataclass
class Ward:
    server: object
    url: str
    login: str  # and the name of its database

    def run(self, statements):
        with self.server.connect(dbname=self.login) as owner:
            owner.execute(statements)


def persons_in(site, study):
    return cells_of(site, study)["count", "members"].persons.low
