"""The JSON Schema of a spec as people write it, with the shorthand that pydantic cannot see."""

from typing import Any, get_args

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from specs.model import Stratum, Study
from specs.model.base import Several

_ONE_OR_SEVERAL = get_args(Several)[-1].func
_STRATUM_WORD = get_args(Stratum)[-1].func


class _WithShorthand(GenerateJsonSchema):
    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        written_out = super().function_before_schema(schema)
        reader = schema["function"]["function"]
        if reader is _ONE_OR_SEVERAL:
            return {"anyOf": [written_out, written_out["items"]]}
        if reader is _STRATUM_WORD:
            return {"anyOf": [written_out, {"enum": ["age", "age_band"]}]}
        return written_out


def spec_schema() -> dict[str, Any]:
    return {"$schema": _WithShorthand.schema_dialect} | Study.model_json_schema(schema_generator=_WithShorthand)
