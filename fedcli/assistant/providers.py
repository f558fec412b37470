"""Connects to the configured model, and puts its provider's failures in plain words."""

from __future__ import annotations

import os
import re
from importlib.util import find_spec
from typing import TYPE_CHECKING

from fedcli.assistant.settings import Settings
from specs.errors import FedError, InvalidInput
from specs.support.extras import missing_extra
from specs.support.terminal import plain

if TYPE_CHECKING:
    from pydantic_ai.exceptions import ModelAPIError
    from pydantic_ai.models import Model

_NEEDS = {"anthropic": ("anthropic", "anthropic"), "bedrock": ("bedrock", "boto3")}  # the extra, and its module
_LLAMA_CPP_FULL = "exceed_context_size_error"
_NOT_BY_CHAT = re.compile(r"use /v1/responses|Use `OpenAIResponsesModel`|chatCompletion operation")
_OFFLINE = "`--model none` uses the built-in grammar."


def connect(settings: Settings) -> Model:
    """The client for a model. Nothing is sent to it yet."""
    extra, module = _NEEDS.get(settings.provider, ("openai", "openai"))
    if not (find_spec("pydantic_ai") and find_spec(module)):
        raise missing_extra(settings.label, extra, _OFFLINE)
    import pydantic_ai

    pydantic_ai.BANNER_ENABLED = False  # with the banner comes a version check, which calls the library's makers
    key = os.environ.get(settings.key_env, "").strip() or None
    if key and not (key.isascii() and key.isprintable()):
        raise InvalidInput(f"{settings.key_env} holds characters that no key has.", "Copy the key again.")
    try:
        return _bedrock(settings, key) if settings.provider == "bedrock" else _by_key(settings, key)
    except pydantic_ai.UserError as error:
        raise InvalidInput(f"{settings.label} is not set up: {error}", "See docs/models.md.") from None


def _by_key(settings: Settings, key: str | None) -> Model:
    name, url = settings.name, settings.url
    if not key and (settings.provider, settings.key_env) != ("compatible", "FED_MODEL_KEY"):
        raise _no_key(settings)
    if settings.provider == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicModel(name, provider=AnthropicProvider(api_key=key, base_url=url))

    from pydantic_ai.models.fallback import FallbackModel
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel, OpenAIResponsesModelSettings
    from pydantic_ai.providers.azure import AzureProvider
    from pydantic_ai.providers.openai import OpenAIProvider

    provider = (
        AzureProvider(azure_endpoint=url, api_key=key)
        if settings.provider == "azure"
        else OpenAIProvider(base_url=url, api_key=key or "none")  # with no key at all, it would send OpenAI's
    )
    responses = OpenAIResponsesModel(name, provider=provider, settings=OpenAIResponsesModelSettings(openai_store=False))
    if settings.provider == "openai":
        return responses
    # Many servers have only the chat API, and a deployment's name need not say which model is behind it.
    return FallbackModel(OpenAIChatModel(name, provider=provider), responses, fallback_on=_needs_responses)


def _needs_responses(error: Exception) -> bool:
    """Whether the chat API turned a reasoning model's tools away, or the library foresaw that it would."""
    return bool(_NOT_BY_CHAT.search(str(error)))


def _bedrock(settings: Settings, key: str | None) -> Model:
    import boto3
    from botocore.exceptions import BotoCoreError
    from pydantic_ai.models.bedrock import BedrockConverseModel
    from pydantic_ai.providers.bedrock import BedrockProvider

    try:
        session = boto3.Session()
        if not (region := os.environ.get("AWS_REGION") or session.region_name):
            raise InvalidInput(f"{settings.label} needs a region.", "Set AWS_REGION, or give your AWS profile one.")
        if not (key or session.get_credentials()):
            raise _no_key(settings, ", or sign in to AWS as for its command line")
        url, timeout = settings.url, settings.timeout
        provider = (
            BedrockProvider(api_key=key, base_url=url, region_name=region, aws_read_timeout=timeout)
            if key
            else BedrockProvider(base_url=url, region_name=region, aws_read_timeout=timeout)
        )
    except BotoCoreError as error:
        raise InvalidInput(f"{settings.label} is not set up: {error}.", "Check your AWS profile.") from None
    return BedrockConverseModel(settings.name, provider=provider)


def _no_key(settings: Settings, otherwise: str = "") -> InvalidInput:
    return InvalidInput(
        f"{settings.label} needs a key, and {settings.key_env} is not set.", f"Set it{otherwise}. {_OFFLINE}"
    )


def explained(error: ModelAPIError, settings: Settings) -> FedError:
    from pydantic_ai import exceptions as failed

    status = getattr(error, "status_code", None)
    if isinstance(error, failed.ModelRequestTimeout | failed.ModelTimeoutError):
        problem = f"did not answer within {settings.timeout:g} seconds"
        mend = "Try again, or raise `timeout` in model.toml."
    elif isinstance(error, failed.ModelQuotaExceededError):
        problem, mend = "has no quota left for this key", "Check your plan with the provider."
    elif isinstance(error, failed.ModelRateLimitError) or status == 429:
        problem, mend = "is over its rate limit", "Wait a minute, and ask again."
    elif isinstance(error, failed.ModelAuthenticationError) or status in (401, 403):
        problem, mend = "refused the key", f"Check {settings.key_env}, and that it may use this model."
    elif isinstance(error, failed.ModelNotFoundError) or status == 404:
        problem, mend = "was not found", "Check the model's name, and its server's address."
    elif isinstance(error, failed.ModelContextWindowExceededError) or _LLAMA_CPP_FULL in error.message:
        problem, mend = "ran out of context", "Give it a context of 32,000 tokens or more."
    elif isinstance(error, failed.ModelConnectionError):
        problem, mend = "could not be reached", "Check its address, the network, and that its server is running."
    else:
        key = os.environ.get(settings.key_env, "").strip()
        said = plain(error.message.replace(key, "…") if key else error.message)
        problem, mend = f"failed: {said[:300].rstrip('.')}", "Check its provider and address, or try again later."
    return FedError(f"The model {settings.label} {problem}.", f"{mend} {_OFFLINE}")
