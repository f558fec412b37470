"""A line of questions: its choices and follow-ups, and the prompt itself through a terminal."""

import os
import pickle
import pty
import re
import select
import subprocess
import termios
from contextlib import contextmanager
from dataclasses import replace

import pytest
import yaml
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input

import fedcli
from fedcli.cli import choosing
from fedcli.conversation.turns import take_turn
from fedcli.grammar import question as grammar_question
from fedcli.toolbox import Toolbox
from specs.errors import NotUnderstood
from tests.commands import BIN, bounds, command, fed_json, row
from tests.fedcli.assistant.scripted import submit

_STEERING = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
UP, CTRL_C, CTRL_D = "\x1b[A", "\x03", "\x04"
WASHOUT = "events.new_warfarin.where: {observed"
OFFERS = ["How many have gout?", "How many have asthma?"]


def talk(toolbox, *texts, picks=()):
    """The last turn, and the questions that were put. `picks` are words of the options to take; else the default."""
    asked, turn = [], None

    def choose(question, options):
        asked.append(question)
        return next((option for option in options if any(pick in option for pick in picks)), options[0])

    for text in texts:
        turn = take_turn(toolbox, text, turn, choose, may_run=False)
    return turn, asked


@pytest.fixture
def grammar():
    with Toolbox(as_of="2024-06-30") as toolbox:
        yield toolbox


@pytest.mark.parametrize(
    ("question", "pick", "change"),
    [
        ("Prevalence of gout in 2021", "point prevalence", "+ analyses.prevalence.point: true"),
        ("Prevalence of gout in 2021", "observed for 365", "+ cohort.where: {observed: {before: 365}}"),
        ("Prevalence of gout in 2021", "365 days before it", "+ analyses.prevalence.lookback: 365"),
        ("Risk of stroke within 30 days of starting warfarin", "180", f"+ {WASHOUT}: {{before: 180}}}}"),
        (
            "Risk of stroke within 30 days of starting warfarin",
            "prevalent",
            f"- {WASHOUT}: {{before: 365}}}}",
        ),
        ("Compare lisinopril with amlodipine for stroke", "90 days", "+ analyses.compare.days: [1, 90]"),
        ("How many have diabetes?", "type 1", "- concepts.diabetes.include: {id: 201826, name: type 2 diabetes}"),
    ],
)
def test_a_consequential_choice_changes_the_spec(grammar, question, pick, change):
    turn, _ = talk(grammar, question, picks=[pick])
    assert change in turn.changes
    assert any("You chose" in note and pick in note for note in turn.plan.choices)
    by_default, _ = talk(grammar, question)
    assert (by_default.plan, by_default.changes) == (grammar.plan(question), [])


def test_a_choice_is_asked_once_and_holds_for_follow_ups(grammar):
    turn, asked = talk(grammar, "How many have diabetes?", "only since 2020", "now by sex", picks=["type 2"])
    assert asked == ["Which concept is meant by diabetes?"]
    assert turn.changes == ["+ by: [sex]"]
    assert turn.plan.study.concepts["diabetes"].name == "type 2 diabetes"
    assert turn.plan.question.endswith("now by sex (type 2 diabetes)")


def test_a_choice_survives_a_narrower_population(grammar):
    turn, _ = talk(grammar, "Prevalence of gout in 2021", "only patients with asthma", picks=["point prevalence"])
    assert turn.plan.study.analyses[0].point


def test_a_choice_that_a_follow_up_overrides_is_named(grammar):
    turn, _ = talk(grammar, "Compare lisinopril with amlodipine for stroke", "within 30 days", picks=["90 days"])
    assert turn.plan.study.analyses[0].days == (1, 30)
    assert "Your earlier choice no longer applies: 90 days." in turn.plan.choices


def test_a_new_question_starts_afresh(grammar):
    turn, asked = talk(grammar, "How many have diabetes?", "by sex", "How many women have diabetes?")
    assert (len(asked), turn.plan.study.by, turn.changes) == (2, (), [])


@pytest.fixture
def offering(monkeypatch):
    """The grammar, but with fixed offers for "MS", and with sites chosen by a last "@ SITE" or "@ -SITE"."""
    plan = grammar_question.plan

    def planned(text, *more, sites):
        text, _, named = text.partition(" @ ")
        if "MS" in text:
            raise NotUnderstood("'MS' has two meanings.", "Write it out.", OFFERS)
        only, without = ((), tuple(named[1:].split())) if named.startswith("-") else (tuple(named.split()), ())
        assert {*only, *without} <= {*sites}
        return replace(plan(text, *more, sites=sites), only=only, without=without)

    monkeypatch.setattr(grammar_question, "plan", planned)


@pytest.mark.parametrize(("keys", "title"), [("7\r2\r", OFFERS[1]), ("\r", None), (CTRL_D, None)])
def test_an_offer_is_taken_only_by_its_number(offering, monkeypatch, keys, title):
    monkeypatch.setattr(choosing, "at_terminal", lambda: True)
    with create_pipe_input() as keyboard, create_app_session(keyboard):
        keyboard.send_text(keys)
        done = command("fed", "ask", "How many have MS?", "--plan-only")
    assert (done.returncode, (yaml.safe_load(done.stdout) or {}).get("title")) == (0 if title else 4, title)
    assert done.stderr.count(f"  2. {OFFERS[1]}") == 1


def test_off_a_terminal_offers_are_listed_and_none_is_taken(offering):
    done = command("fed", "ask", "How many have MS?")
    assert (done.returncode, done.stdout, f"  1. {OFFERS[0]}\n" in done.stderr) == (4, "", True)
    assert fed_json("ask", "How many have MS?", exits=4)["offers"] == OFFERS
    assert pickle.loads(pickle.dumps(NotUnderstood("No.", offers=OFFERS))).offers == tuple(OFFERS)


def test_an_offer_keeps_earlier_choices_only_if_it_continues_the_last_question(grammar):
    last, _ = talk(grammar, "How many have diabetes?", picks=["type 2"])
    offers = {"How many have diabetes?; by sex": "type 2 diabetes", "How many women have diabetes?": "diabetes"}
    for offer, meant in offers.items():
        turn = take_turn(grammar, offer, last, lambda _, options: options[0], may_run=False, whole=True)
        assert (turn.planned.question, turn.plan.study.concepts["diabetes"].name) == (offer, meant)


@pytest.mark.parametrize(("named", "said"), [("west", "asks only west"), ("-east", "leaves out east")])
def test_a_question_that_chooses_sites_is_asked_there_alone(offering, sites, named, said):
    question = f"How many have type 2 diabetes? @ {named}"
    assert said in command("fed", "ask", question, "--sites", sites, "--plan-only").stderr
    assert [answer.name for answer in fedcli.ask(question, sites).answers] == ["west"]
    for again in (["show"], ["resume"], ["rerun"], ["rerun", "--sites", sites]):
        run = fed_json(*again, "last")
        assert ([site["name"] for site in run["sites"]], bounds(row(run, "persons"))) == (["west"], (12, 12))
        assert run["warnings"][0] == f"The question {said}."
    assert said in command("fed", "schedule", "add", "weekly", question, "--sites", sites, "--cron", "@daily").stderr


def test_a_question_cannot_leave_out_every_site(offering, sites):
    done = command("fed", "ask", "How many have gout? @ -east west", "--sites", sites)
    assert (done.returncode, "No site is left to ask" in done.stderr) == (2, True)


def test_a_follow_up_cannot_ask_for_individuals(grammar):
    with pytest.raises(NotUnderstood, match="individual patients"):
        talk(grammar, "How many have gout?", "list the patients")


def test_a_model_follows_up_on_the_spec_that_has_the_choices_in_it(model, toolbox):
    first = "{version: 1, cohort: {entry: diabetes}, analyses: [{kind: count}]}"
    model.will(submit(first), submit(first.replace("diabetes}", "type_1_diabetes}, by: [sex]"), follows_up=True))
    turn, asked = talk(toolbox, "How many diabetics?", "split it", picks=["type 1"])
    assert ("201254" in model.told(1), "201826" in model.told(1)) == (True, False)
    assert (len(asked), "+ by: [sex]" in turn.changes) == (1, True)


class Terminal:
    def __init__(self, screen):
        self._screen, self._unread = screen, b""

    def shows(self, words):
        """Reads on until these words have been shown, and gives what came before them."""
        while words not in (text := " ".join(_STEERING.sub(" ", self._unread.decode(errors="ignore")).split())):
            assert select.select([self._screen], [], [], 90)[0], text
            self._unread += os.read(self._screen, 65536)
        before, _, after = text.partition(words)
        self._unread = after.encode() + b" "
        assert "Traceback" not in before
        return before

    def types(self, keys, at="fed>"):
        before = self.shows(at)
        os.write(self._screen, keys.encode())
        return before


@contextmanager
def terminal(folder, *arguments):
    screen, end = pty.openpty()
    termios.tcsetwinsize(end, (50, 80))
    env = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1", "NO_COLOR": "1", "COLUMNS": "80"}
    process = subprocess.Popen([BIN / "fed", "ask", *arguments], stdin=end, stdout=end, stderr=end, env=env, cwd=folder)
    os.close(end)
    try:
        yield Terminal(screen)
        assert process.wait(60) == 0
    finally:
        process.kill()
        process.wait()
        os.close(screen)


def test_a_conversation_at_a_terminal(sites, home):
    with terminal(home, "--sites", sites) as user:
        user.types("How many patients have diabetes?\r")
        assert "2. type 2 diabetes" in user.types("7\r", at="Choose [1]:")
        user.shows("Type a number from 1 to 3")
        user.types("2\r", at="Choose [1]:")
        user.shows("42 persons")
        user.types("now by sex\r")
        user.shows("What changed in the spec: + by: [sex]")
        user.shows("female")
        user.types("what are their names?\r")
        user.shows("Error:")
        user.types("/save my study.yaml\r")
        user.shows("`fed run 'my study.yaml'`")
        user.types("only since 2020\r")
        assert "2020-01-01" in user.shows("How the question was read")
        user.types("/save my study.yaml\r")
        user.types(CTRL_C, at="Choose [1]:")
        user.shows("Stopped.")
        user.types(CTRL_D)
    saved = fed_json("run", home / "my study.yaml", "--sites", sites)
    assert bounds(row(saved, "persons", sex="female")) == (42, 42)


def test_questions_are_remembered_for_the_next_conversation(home):
    with terminal(home, "--plan-only") as user:
        user.types("How many have gout?\r")
        user.shows("has: gout")
        user.types(CTRL_D)
    assert (home / "history").stat().st_mode & 0o077 == 0
    with terminal(home, "--plan-only") as user:
        user.types(UP)
        user.types("\r", at="gout?")
        user.shows("has: gout")
        user.types("/quit\r")


def test_without_a_terminal_nothing_is_asked():
    alone = command("fed", "ask")
    assert (alone.returncode, "no terminal" in alone.stderr) == (2, True)
    open_choice = command("fed", "ask", "How many patients have diabetes?", "--plan-only")
    assert (open_choice.returncode, "Choose" in open_choice.stderr + open_choice.stdout) == (0, False)
