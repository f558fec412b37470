"""Which model plans, if any. Nothing but `--model`, FED_MODEL or model.toml chooses one."""

import os
import tomllib
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from specs.errors import InvalidInput
from specs.support.files import read_text
from specs.support.home import fed_home
from specs.support.urls import split

NO_MODEL = "none"
KEYS = {
    "anthropic": "ANTHROPIC_API_KEY",
    "openai": "OPENAI_API_KEY",
    "azure": "AZURE_OPENAI_API_KEY",
    "bedrock": "AWS_BEARER_TOKEN_BEDROCK",
    "compatible": "FED_MODEL_KEY",
}
_URL = "http://127.0.0.1:8080/v1"
_FORM = (
    f"Write PROVIDER:NAME, with one of {', '.join(KEYS)}, and add @URL for your own server: compatible:qwen3@{_URL}. "
    f"'{NO_MODEL}' uses the built-in grammar."
)


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    model: str = NO_MODEL
    key_env: Annotated[str, Field(pattern=r"^[A-Z_][A-Z0-9_]{0,63}$")] | None = None
    max_steps: Annotated[int, Field(ge=1, le=100)] = 16
    max_tokens: Annotated[int, Field(ge=1)] = 8192
    timeout: Annotated[float, Field(gt=0, le=3600)] = 180


@dataclass(frozen=True)
class Settings:
    provider: str
    name: str
    url: str | None
    key_env: str
    max_steps: int  # requests for one question
    max_tokens: int  # of one reply
    timeout: float  # seconds for one request, with its retries

    @property
    def label(self) -> str:
        return f"{self.provider}:{self.name}"


def model_settings(given: str | None) -> Settings | None:
    if (chosen := given or os.environ.get("FED_MODEL")) == NO_MODEL:
        return None
    file = _read()
    if (chosen := chosen or file.model) == NO_MODEL:
        return None
    provider, name, url = _parts(chosen)
    # A key that was set up for one server is not sent to another.
    same_server = file.model != NO_MODEL and _parts(file.model)[::2] == (provider, url)
    key_env = file.key_env if file.key_env and same_server else KEYS[provider]
    return Settings(provider, name, url, key_env, file.max_steps, file.max_tokens, file.timeout)


def _parts(model: str) -> tuple[str, str, str | None]:
    provider, _, rest = model.partition(":")
    name, at, url = rest.partition("@http")
    if provider not in KEYS or not name or not name.isprintable() or "://" in name:
        raise InvalidInput("The model is not named in a form that fed knows.", _FORM)
    if not at and provider in ("compatible", "azure"):
        raise InvalidInput(f"The model {provider}:{name} needs its server's address.", _FORM)
    return provider, name, split(f"http{url}", "The model's address", _URL).geturl() if at else None


def _read() -> _File:
    if not (path := fed_home() / "model.toml").exists():
        return _File()
    keys = f"Its keys are {', '.join(_File.model_fields)}. A secret key goes in the variable that key_env names."
    try:
        return _File.model_validate(tomllib.loads(read_text(path)))
    except ValidationError as error:
        fault = error.errors()[0]
        raise InvalidInput(f"{path}, at {fault['loc'][0]}: {fault['msg']}.", keys) from None
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{path} is not valid TOML: {error}.", keys) from None
