"""`fed schema`: the JSON Schema of a spec."""


def schema() -> None:
    """Print the JSON Schema of a spec, for an editor or a model.

    \b
    Example:
      fed schema > spec.schema.json
    """
    import json

    from specs.model import Study

    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    print(json.dumps(dialect | Study.model_json_schema(), indent=2), flush=True)
