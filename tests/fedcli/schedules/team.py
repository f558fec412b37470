"""A trial team with two hospitals, and a clock that the test sets."""

import json
from datetime import UTC, datetime, timedelta

from fedcli.schedules import adding, history, runner
from fedcli.schedules.book import Alerting
from fedcli.toolbox import Toolbox
from site_agent.operation.refresh import refresh_site
from tests.network import DIABETES, write_sites

SPEC = f"""version: 1
title: Diabetes
concepts: {{ill: {{include: [{DIABETES}]}}}}
events: {{diagnosis: {{table: condition, concepts: ill, where: [{{date: {{ge: today-1y, le: today}}}}]}}}}
cohort: {{entry: diagnosis}}
analyses: [{{kind: count}}]
"""
SUNDAY = datetime(2024, 3, 17, 12, tzinfo=UTC)


def export(folder, diabetics):
    """100 persons who were seen on 1 February 2024, when the first `diabetics` were diagnosed."""
    everyone = range(1, 101)
    tables = {
        "person": ["person_id,gender_concept_id,year_of_birth", *(f"{p},8532,1960" for p in everyone)],
        "observation_period": [
            "observation_period_id,person_id,observation_period_start_date,observation_period_end_date",
            *(f"{p},{p},2010-01-01,2025-12-31" for p in everyone),
        ],
        "visit_occurrence": [
            "visit_occurrence_id,person_id,visit_concept_id,visit_start_date,visit_end_date",
            *(f"{p},{p},9202,2024-02-01,2024-02-01" for p in everyone),
        ],
        "condition_occurrence": [
            "condition_occurrence_id,person_id,condition_concept_id,condition_start_date",
            *(f"{p},{p},{DIABETES},2024-02-01" for p in everyone[:diabetics]),
        ],
        "concept": [
            "concept_id,concept_name,domain_id,vocabulary_id,concept_class_id,standard_concept,concept_code",
            f"{DIABETES},Type 2 diabetes mellitus,Condition,SNOMED,Disorder,S,44054006",
        ],
    }
    folder.mkdir(exist_ok=True)
    for name, lines in tables.items():
        (folder / f"{name}.csv").write_text("\n".join(lines) + "\n")
    return folder


class Team:
    def __init__(self, folder, north, south, closed_port):
        self.folder, self.north, self.south, self._closed = folder, north, south, closed_port
        self.sites, self.spec = folder / "sites.toml", folder / "study.yaml"
        self.now, self.refreshed = SUNDAY, []
        self.spec.write_text(SPEC)
        self.down()

    def add(self, asked=None, name="weekly", cron="0 6 * * 1", zone="UTC", replacing=False, **alerting):
        with Toolbox(self.sites, as_of=self.now.date(), model="none") as toolbox:
            asked = str(asked or self.spec)
            return adding.add(name, asked, toolbox, cron, zone, Alerting(**alerting), self.now, replacing)[0]

    def after(self, **time):
        """What a timer's call does, so much later."""
        self.now += timedelta(**time)
        return list(runner.run_due(lambda: self.now))

    def news(self, **time):
        return [line for turn in self.after(**time) for line in turn.news if not line.startswith("Run ")]

    def runs(self, name="weekly"):
        return [json.loads(text) for text in history.json_objects(name)]

    def statuses(self):
        return [[site["status"] for site in run["sites"]] for run in self.runs()]

    def down(self, *agents):
        """These refuse connections, and the others are up."""
        text = write_sites(self.sites, self.north, self.south).read_text()
        for agent in agents:
            text = text.replace(agent.url, f"http://127.0.0.1:{self._closed}/mcp")
        self.sites.write_text(text)

    def refresh(self, agent, diabetics):
        export(agent.folder.with_name(f"{agent.name}-files"), diabetics)
        refresh_site(agent.folder, accept=True)
        self.refreshed.append(agent)
