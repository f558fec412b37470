"""A model's bounded loop over tools, until it calls one of the functions that end it."""

from collections.abc import Callable, Sequence
from inspect import getdoc
from typing import Any, TypeVar

from anyio.from_thread import start_blocking_portal
from pydantic_ai import Agent, ModelRetry, ModelSettings, Tool, ToolOutput, UsageLimits
from pydantic_ai.agent import AgentRunResult
from pydantic_ai.exceptions import AgentRunError, ModelAPIError, UnexpectedModelBehavior, UsageLimitExceeded
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import Model
from pydantic_ai.models.wrapper import WrapperModel

from fedcli.assistant.providers import explained
from fedcli.assistant.settings import Settings
from fedcli.assistant.tools import failing_as
from specs.errors import InvalidInput, NotUnderstood
from specs.support.terminal import plain

CALLS_PER_STEP = 4  # on average

_End = TypeVar("_End")


class _Checked(WrapperModel):
    """Turns any broken exchange into a ModelAPIError. The clients fail unpredictably on, say, a login page."""

    async def request(self, *arguments: Any, **named: Any) -> ModelResponse:
        try:
            return await super().request(*arguments, **named)
        except Exception as error:
            if isinstance(error, AgentRunError) and not isinstance(error, UnexpectedModelBehavior):
                raise
            raise ModelAPIError(self.model_name, f"the exchange with its server broke down ({error})") from None


def run_model(
    model: Model,
    settings: Settings,
    instructions: str,
    prompt: str,
    *,
    wanted: str,
    ends: Sequence[Callable[..., _End]],
    tools: Sequence[Callable[..., str]] = (),
) -> AgentRunResult[_End]:
    """An InvalidInput from a tool or an end goes back to the model to mend. `wanted` names the result in a refusal."""
    options = ModelSettings(max_tokens=settings.max_tokens, request_timeout=settings.timeout)
    if tools:  # without them one request mostly does, and filling a cache costs extra
        options["cache"] = True
    retried = failing_as(ModelRetry, InvalidInput)
    agent: Agent[None, _End] = Agent(
        _Checked(model),
        instructions=instructions,
        tools=[Tool(retried(tool)) for tool in tools],
        output_type=[ToolOutput(retried(end), name=end.__name__, description=getdoc(end)) for end in ends],
        retries=settings.max_steps,
        end_strategy="early",
        model_settings=options,
    )
    limits = UsageLimits(request_limit=settings.max_steps, tool_calls_limit=settings.max_steps * CALLS_PER_STEP)
    mend = "Ask more simply, use a more capable model, or raise `max_steps` or `max_tokens` in model.toml."

    async def converse() -> AgentRunResult[_End]:
        async with agent:
            return await agent.run(prompt, usage_limits=limits)

    try:
        with start_blocking_portal() as portal:  # a loop of its own, since a notebook already runs one
            return portal.call(converse)
    except ModelAPIError as error:
        raise explained(error, settings) from None
    except UsageLimitExceeded:
        problem = f"found no valid {wanted} within its limit of {settings.max_steps} steps"
    except UnexpectedModelBehavior as error:
        problem = f"gave no usable reply ({plain(error.message)[:200].rstrip('.')})"
    raise NotUnderstood(f"The model {settings.label} {problem}.", mend)
