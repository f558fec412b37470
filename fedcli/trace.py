"""What a model did to plan one question: its tool calls and its use of tokens. It is kept with the run."""

import json
from dataclasses import asdict, dataclass


@dataclass(frozen=True)
class ToolCall:
    tool: str
    arguments: str  # JSON
    reply: str


@dataclass(frozen=True)
class Trace:
    model: str
    requests: int
    input_tokens: int
    output_tokens: int
    steps: list[ToolCall]
    discarded_runs: list[str]  # of other specs, whose results it saw before it settled on this one

    def summary(self) -> str:
        tried = f" It first saw the results of other specs: {', '.join(self.discarded_runs)}."
        return (
            f"The model {self.model} wrote this spec, so check its reading (requests: {self.requests}; tokens: "
            f"{self.input_tokens:,} in, {self.output_tokens:,} out).{tried if self.discarded_runs else ''}"
        )

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=2) + "\n"
