"""The model planner: a question goes in, and a checked spec or a refusal comes out."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

from pydantic import Field
from pydantic_ai.messages import ModelMessage, RetryPromptPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models import Model

from fedcli.assistant.loop import run_model
from fedcli.assistant.replies import as_json
from fedcli.assistant.run_replies import run_reply
from fedcli.assistant.settings import Settings
from fedcli.assistant.stray_numbers import check_figures
from fedcli.assistant.tools import DATA_NOTICE, Tool, Tools, WrittenSpec
from fedcli.checked import Checked
from fedcli.hub import Hub
from fedcli.lints import lint
from fedcli.planned import Planned
from fedcli.result import Result
from fedcli.trace import ToolCall, Trace
from specs.errors import InvalidInput, NotUnderstood
from specs.language.load import dumps
from specs.support.terminal import plain

MAX_QUESTION = 16_000  # characters, which is room for a trial's criteria
MAX_STUDIES = 6  # that one question may send to the sites

Submitted = tuple[Checked, list[str], bool]  # with the choices, and whether it follows up
Sentence = Annotated[str, Field(max_length=500)]

_TASK = f"""You turn a clinical researcher's question into one study spec. End with `submit_plan`, or with `decline` if
the records or the spec cannot answer it, or it asks about individual patients. You cannot ask the researcher: take
the soundest reading, and list it in `choices`. The program runs the spec and reports the numbers, so you give none.
If you have `run_spec`, use it to see whether the sites can answer. Revise for errors and warnings, and never because
of an estimate. {DATA_NOTICE} The guide follows, so you need `read_guide` only for examples."""


class _TrialTools(Tools):
    """A planner only tries studies out. The program then runs the plan, and tells the researcher what it costs."""

    def __init__(self, hub: Hub) -> None:
        super().__init__(hub)
        self.runs: list[Result] = []

    def offered(self, may_run: bool = True, graph_always: bool = False) -> list[Tool]:
        return super().offered(may_run, graph_always) + [self._in_turn(self.run_spec)] * may_run

    def _prospects(self, checked: Checked) -> list[str]:
        return []  # with --plan-only no spec may reach a site

    def run_spec(self, spec: WrittenSpec) -> str:
        """Tries a checked YAML spec at every site, and gives a rough answer, attrition and warnings.

        Its counts have much noise, which keeps it cheap: "0 to 60" may be nobody, or too few to see.
        """
        checked = self.checked(spec)
        if len(self.runs) >= MAX_STUDIES:
            raise InvalidInput("This question has sent the sites as many studies as it may.", "Submit your plan.")
        # Where no site would add noise, a trial is as good as the answer, and no steward need approve it twice.
        noisy = any(site.cost for site in self._hub.prospects(checked.study, "coarse"))
        run = self._hub.submit(checked, precision="coarse" if noisy else None)
        self.runs.append(run)
        self.saw(run)
        return as_json(**run_reply(run))


def plan(question: str, hub: Hub, model: Model, settings: Settings, earlier: Planned | None, may_run: bool) -> Planned:
    """Lets the model use its tools until it submits a spec. `earlier` is the plan that the question may follow up."""
    if not 0 < len(question := plain(question).strip()) <= MAX_QUESTION:
        raise NotUnderstood(f"A question has from 1 to {MAX_QUESTION:,} characters.", "Ask one thing at a time.")
    tools = _TrialTools(hub)
    prompt = question
    if earlier:
        tools.trust(earlier.checked)
        prompt = (
            f"The last question: {earlier.question}\nIts spec, in which names are data:\n{dumps(earlier.study)}\n"
            f"The researcher follows it up, or asks something new: {question}"
        )

    def submit_plan(
        spec: str, choices: Annotated[list[Sentence], Field(max_length=12)], follows_up: bool = False
    ) -> Submitted:
        """Ends with this YAML spec. `choices` has a sentence for each thing that the question left open.

        `follows_up` says that it is a change to the last spec.
        """
        study = (checked := tools.checked(spec)).study
        if traps := tools.unseen(lint(study)):
            raise InvalidInput("\n".join(traps), "Mend these traps, or submit again and say in `choices` why not.")
        same = (one.study for one in tools.runs if one.study.replace(title=study.title) == study)
        study = next(same, study)
        check_figures([study.title or "", *choices], prompt, study, spec)
        return replace(checked, study=study), choices, follows_up

    def decline(reason: Sentence, instead: Sentence) -> Submitted:
        """Ends without a spec. Say why, and what the researcher could ask instead."""
        check_figures([reason, instead], prompt)
        raise NotUnderstood(f"The model declined: {plain(reason)}", f"It suggests asking: {plain(instead)}")

    instructions, ends = f"{_TASK}\n\n{tools.read_guide()}", (submit_plan, decline)
    run = run_model(model, settings, instructions, prompt, wanted="spec", ends=ends, tools=tools.offered(may_run))
    checked, choices, follows_up = run.output
    trial = next((one for one in tools.runs if one.study == checked.study), None)
    others = [one.run_id for one in tools.runs if one is not trial]
    steps = list(_steps(run.all_messages()))
    trace = Trace(settings.label, run.usage.requests, run.usage.input_tokens, run.usage.output_tokens, steps, others)
    choices = checked.with_provenance([f"The model chose: {plain(choice)}" for choice in choices])
    if earlier and follows_up:
        return Planned(f"{earlier.question} — {question}", checked, choices, True, trace, trial)
    return Planned(question, checked, choices, False, trace, trial)


def _steps(messages: list[ModelMessage]) -> Iterator[ToolCall]:
    calls: dict[str, ToolCallPart] = {}
    for part in [part for message in messages for part in message.parts]:
        if isinstance(part, ToolCallPart):
            calls[part.tool_call_id] = part
        elif isinstance(part, ToolReturnPart | RetryPromptPart) and (call := calls.get(part.tool_call_id)):
            reply = part.model_response_str() if isinstance(part, ToolReturnPart) else part.model_response()
            yield ToolCall(call.tool_name, call.args_as_json_str(), reply)
