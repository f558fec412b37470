"""`fed schema`: the JSON Schema of a spec."""


def schema() -> None:
    """Print the JSON Schema of a spec, for an editor or a model.

    \b
    Example:
      fed schema > spec.schema.json
    """
    import json

    from fedcli.spec_schema import spec_schema

    print(json.dumps(spec_schema(), indent=2), flush=True)
