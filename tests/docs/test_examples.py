"""Every example of the manual, taken from its page."""

import json
import re
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from fedcli.assistant.settings import model_settings
from fedcli.assistant.workflows import workflows
from fedcli.cli import conversation
from fedcli.knowledge import cypher
from fedcli.replication.plan import plan_replication
from fedcli.replication.protocol import read_protocol
from fedcli.toolbox import Toolbox
from site_agent.config import load_config
from site_agent.mapping.model import read_mapping
from site_agent.warehouse.address import parse_address
from specs.errors import NotUnderstood
from specs.support.home import fed_home
from tests.commands import command
from tests.docs.pages import PAGES, ROOT, blocks, prose, table
from tests.docs.picture import PICTURE, first_command, picture
from tests.docs.shell import Shell, lines_of, parse, words_of
from tests.native_site import save_population

AS_ROOT = "needs root or systemd"
OUTSIDE = "needs another machine"

# For each page: a pattern of the lines that are parsed and not run, and why.
NOT_RUN = {
    "README": {"^uv run pytest$": "is what runs this test"},
    "first-steps": {"--webhook": OUTSIDE, "^fed schedule install$": "changes the user's crontab"},
    "site-setup": {
        r"^(python3 -m venv|useradd|SITE=|install|agent|echo|systemctl|openssl|curl)": AS_ROOT,
    },
    "graph": {"^pip ": OUTSIDE, "^fed graph (connect|query)": "needs a Neo4j server"},
    "literature": {"^fed literature last": "asks NCBI"},
    "models": {"^pip ": OUTSIDE, "ANTHROPIC_API_KEY|--model anthropic": "needs a hosted model"},
    "network": {"--host 0.0.0.0 --port 443": AS_ROOT, "relay.example.org": OUTSIDE},
    "replication": {"--draft": "needs a hosted model"},
    "schedules": {"--smtp": OUTSIDE},
    "warehouses": {"CDM_URL|^site-agent doctor": OUTSIDE, "^(CREATE ROLE|GRANT) ": "is for the server's administrator"},
}


@pytest.fixture(scope="module")
def demo(demo, tmp_path_factory):
    """A copy of the demo's sites, which the pages may change."""
    return shutil.copytree(demo, tmp_path_factory.mktemp("manual") / "demo")


@pytest.fixture(autouse=True)
def folder(demo, tmp_path, monkeypatch):
    """A new user's working folder, with the clone's example studies."""
    (tmp_path / "home").mkdir()
    (tmp_path / "home/demo").symlink_to(demo)
    (tmp_path / "specs").symlink_to(ROOT / "specs")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FED_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("FED_PUBMED_URL", "no address")  # a new example must not reach NCBI
    for variable in ("FED_SITES", "FED_MODEL", "FED_SAVED"):
        monkeypatch.delenv(variable, raising=False)
    return tmp_path


@pytest.fixture(scope="module")
def toolbox(demo):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FED_HOME", str(demo.parent))
        toolbox = Toolbox(demo=True, model="none")
        toolbox.site_names()
    with toolbox:
        yield toolbox


def assert_shows(shown, output):
    """The same words in the same order. A line `…` stands for any others."""
    rest = " ".join(output.split())
    for part in re.split(r"^…$", shown, flags=re.MULTILINE):
        _, found, rest = rest.partition(" ".join(part.split()))
        assert found, f"The page shows:\n{part}\nThe output is:\n{output}"


class Reader:
    """Does what one page says, from top to bottom."""

    def __init__(self, page, toolbox, monkeypatch, capsys):
        self.not_run, self.passed_over = NOT_RUN.get(page.stem, {}), set()
        self.shell, self.output = Shell(monkeypatch), ""
        self.toolbox, self.monkeypatch, self.capsys = toolbox, monkeypatch, capsys

    def follow(self, block):
        if named := re.search(r"\b(Save|Add)\b.* (?:as|to) `([\w./]+)`:$", block.lead):
            with Path(named[2]).open("x" if named[1] == "Save" else "a", encoding="utf-8") as file:
                file.write(block.text)
            return
        rule = getattr(self, f"_{block.language}", None)
        assert rule, "no rule covers this block"
        rule(block.text)

    def _sh(self, text):
        self.output = ""
        for line in lines_of(text):
            if not self._passes_over(line):
                self.output += self.shell.run(line)
                if "settle each TODO" in line:
                    shutil.copy("claims.yaml", "mapping.yaml")
                continue
            parse(line)
            if (words := words_of(line)[0])[:3] == ["fed", "graph", "query"]:
                cypher.checked(words[3])

    def _passes_over(self, line):
        patterns = {pattern for pattern in self.not_run if re.search(pattern, line)}
        self.passed_over |= patterns
        return bool(patterns)

    def _sql(self, text):
        assert all(map(self._passes_over, lines_of(text)))

    def _text(self, text):
        assert_shows(text, self.output)

    def _diagram(self, text):
        assert "─" in text

    def _url(self, text):
        parse_address(text.strip())

    def _python(self, text):
        names = {}
        exec(text, names)
        assert names["result"].exit_code == 0

    def _yaml(self, text):
        keys = yaml.safe_load(text)
        Path("block.yaml").write_text(text, encoding="utf-8")
        if "analyses" in keys:
            assert self.toolbox.run("block.yaml").exit_code == 0
        elif "estimand" in keys:
            plan_replication(read_protocol(text, "block.yaml"), self.toolbox)
        elif "persons" in keys:
            read_mapping(Path("block.yaml"))
        else:
            self.shell.run("fed saved add block.yaml --name from_the_page")

    def _toml(self, text):
        if model := tomllib.loads(text).get("model"):
            (fed_home() / "model.toml").write_text(text, encoding="utf-8")
            assert model_settings(None).name in model
            (fed_home() / "model.toml").unlink()
        else:
            Path("site.toml").write_text(f'version = 1\nname = "north"\nsource = "export"\n{text}', encoding="utf-8")
            load_config(Path())

    def _json(self, text):
        for server in json.loads(text)["mcpServers"].values():
            assert Path(server["command"]).name == "fed"
            parse(" ".join(["fed", *server["args"]]))

    def _markdown(self, text):
        (fed_home() / "prompts").mkdir()
        (fed_home() / "prompts/own.md").write_text(text, encoding="utf-8")
        assert workflows(pytest.fail)[-1].arguments == re.findall(r"{{(\w+)}}", text)

    def _console(self, text):
        """A conversation. What follows a prompt is typed."""
        start, _, shown = text.partition("\n")
        assert start == "$ fed ask --demo"
        typed = re.findall(r"^(?:fed>|Choose \[1\]:) (.*)", shown, re.MULTILINE)

        class Keyboard:
            def __init__(self, prompt, **_):
                self.shown = prompt

            def prompt(self):
                if not typed:
                    raise EOFError
                print(self.shown + typed[0], file=sys.stderr)
                return typed.pop(0)

        self.monkeypatch.setattr(conversation, "PromptSession", Keyboard)
        self.monkeypatch.setattr("prompt_toolkit.PromptSession", Keyboard)  # a choice imports it when it asks
        conversation.converse(self.toolbox, "table", plan_only=False)
        assert_shows(shown, self.capsys.readouterr().err)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.stem)
def test_a_pages_examples_work_in_order(page, folder, toolbox, monkeypatch, capsys):
    if page.stem in ("site-data", "mapping"):  # their readers have exports
        save_population(folder, persons=100)
    reader = Reader(page, toolbox, monkeypatch, capsys)
    try:
        for block in blocks(page):
            try:
                reader.follow(block)
            except Exception as error:
                error.add_note(f"In the block at {block.place}")
                raise
    finally:
        reader.shell.close()
    assert reader.passed_over == set(reader.not_run)
    assert not reader.not_run or "untested" in prose(page).lower()


def test_the_readmes_picture_is_of_real_output():
    output = command(*first_command()).stdout
    assert max(map(len, output.splitlines())) <= 80
    assert picture(output) == PICTURE.read_text(encoding="utf-8"), "Run: python -m tests.docs.picture"


QUESTIONS = ROOT / "docs/questions.md"
TERMS = {"X": "gout", "Y": "asthma", "Z": "COPD", "A": "lisinopril", "B": "losartan"}

# A wording is put into a question of one of these forms.
FRAMES = {
    "Age": ["How many patients {} have gout?", "How many {} have gout?"],
    "Sex, race, ethnicity": ["How many {} have gout?", "How many {} patients have gout?"],
    "Dates": ["How many patients had gout {}?"],
    "Order": ["How many patients had gout {}?", "How many patients with gout have {}?"],
    "Breakdowns": ["How many patients have gout, {}?"],
}
OTHER_FRAMES = ["How many patients have {}?", "How many patients were {}?", "How many patients take {}?"]


def refusal(toolbox, question):
    try:
        toolbox.plan(re.sub(r"\b[XYZAB]\b", lambda letter: TERMS[letter[0]], question))
    except NotUnderstood as error:
        return f"{question}: {error}"
    return None


def test_each_shapes_example_is_read_as_that_shape(toolbox):
    kinds = {
        shape: toolbox.plan(example).study.analyses[0].kind for shape, example in table(QUESTIONS, "Shape", "Example")
    }
    assert kinds == {
        "Count of persons": "count",
        "Count of records": "count",
        "Prevalence": "prevalence",
        "Share": "prevalence",
        "Incidence": "incidence",
        "Risk": "risk",
        "Survival": "survival",
        "Readmission": "risk",
        "Death in hospital": "prevalence",
        "Stopping": "risk",
        "Switching": "count",
        "Comparison": "compare",
        "Regression": "regression",
        "Self-controlled": "self_controlled",
        "Table 1": "baseline",
        "Top list": "top",
        "Mean of a result": "distribution",
        "Length of treatment": "distribution",
        "Length of stay": "distribution",
        "Time to an event": "distribution",
        "Visits per person": "distribution",
        "Trend": "incidence",
    }


def test_each_wording_is_read(toolbox):
    unread = []
    for part, wordings in table(QUESTIONS, "Part", "Wordings"):
        for wording in re.findall(r"`(.+?)`", wordings):
            frames = FRAMES.get(part, OTHER_FRAMES)
            if all(refusal(toolbox, frame.format(wording)) for frame in frames):
                unread.append(refusal(toolbox, frames[0].format(wording)))
    assert unread == []


def test_the_questions_in_the_text_are_read(toolbox):
    quoted = re.findall(r'["`]([A-Z][^"`…]+\?(?:;[^`]+)?)["`]', prose(QUESTIONS))
    assert len(quoted) >= 5
    assert [said for question in quoted if (said := refusal(toolbox, question))] == []


def test_what_is_said_to_be_refused_is_and_its_mends_are_read(toolbox):
    rows = table(QUESTIONS, "Refused", "Write instead")
    assert [refused for refused, _ in rows if not refusal(toolbox, refused)] == []
    assert [said for _, mends in rows for mend in mends.split("<br>") if (said := refusal(toolbox, mend))] == []


def test_each_eligibility_line_is_read(toolbox):
    lines = [line for cell, _ in table(QUESTIONS, "Line", "Holds with") for line in cell.split("; ")]
    for line in lines:
        Path("criteria.txt").write_text(f"- {line}\n", encoding="utf-8")
        assert len(toolbox.plan_feasibility(Path("criteria.txt"), strict=True).study.cohort.where) == 1
