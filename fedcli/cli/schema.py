"""`fed schema`: the JSON Schema of a spec."""

from specs.support.terminal import print_json


def schema() -> None:
    """Print the JSON Schema of a spec, for an editor or a model.

    \b
    Example:
      fed schema > spec.schema.json
    """
    from specs.language.model import Study

    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    print_json(dialect | Study.model_json_schema())
