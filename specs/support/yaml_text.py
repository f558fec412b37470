"""YAML as specs use it: core types only, bounded in size, and written as people write it."""

import re
from itertools import pairwise, starmap
from typing import Any

import yaml

from specs.errors import InvalidInput
from specs.support.limits import MAX_DEPTH, MAX_VALUES

_LAYOUT = "It is YAML or JSON: indent with spaces, close every bracket, and quote text that holds a colon."
_TEXT_TAG = "tag:yaml.org,2002:str"


def _refused(problem: str, mark: Any, mend: str | None = None) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark, note=mend)


class _Loader(yaml.CSafeLoader):
    """YAML's core types only, so that `no`, `on`, `010` and dates stay the text that was written."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise _refused(f"'{key.value}' comes twice", key.start_mark)
                seen.add(key.value)
        for (_, value), (key, _) in pairwise(node.value):
            _check_apart(value, key)
        return super().construct_mapping(node, deep)

    def construct_sequence(self, node: yaml.SequenceNode, deep: bool = False) -> list[Any]:
        """[0,5] is two numbers, but in [0,5, 10] only one of the commas may part items."""
        pairs = [(one, other) for one, other in pairwise(node.value) if one.end_mark.line == other.start_mark.line]
        if not all(starmap(_touch, pairs)):
            for pair in pairs:
                _check_apart(*pair)
        return super().construct_sequence(node, deep)


def _touch(one: yaml.Node, following: yaml.Node) -> bool:
    """Whether only a comma stands between them."""
    return bool(following.start_mark.index == one.end_mark.index + 1)


def _check_apart(one: yaml.Node, following: yaml.Node) -> None:
    if all(isinstance(node, yaml.ScalarNode) and not node.style for node in (one, following)):
        written = f"{one.value},{following.value}"
        if _touch(one, following) and re.fullmatch(r"[-+]?\d{1,3},\d+", written):
            mend = (
                "Write decimals with a point and thousands with no mark, and put a space after a comma that parts two."
            )
            raise _refused(f"{written[:40]} may be one number or two", one.start_mark, mend)


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9_]{0,30})",
    "float": r"[-+]?(\d+\.\d*|\.\d+|\d+(?=[eE]))([eE][-+]?\d+)?",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)


def _check_events(text: str) -> None:
    """Refuses tags and excess size from the parser's events, before nesting or aliases can exhaust the memory."""
    opened: list[tuple[str | None, int]] = []
    anchors: dict[str | None, int] = {}
    size = 0
    for event in yaml.parse(text, _Loader):
        if (tag := getattr(event, "tag", None)) not in (None, "!", _TEXT_TAG):
            raise _refused(f"the tag {str(tag)[:60]} is not read", event.start_mark, "Quote text that starts with '!'.")
        size += anchors.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            anchors[anchor] = size - before
        if len(opened) > MAX_DEPTH or size > 3 * MAX_VALUES:
            problem = f"it is past the limit of {MAX_DEPTH} levels or {MAX_VALUES:,} values"
            raise _refused(problem, event.start_mark)


class _Dumper(yaml.SafeDumper):
    """Short parts go on one line, as people write them."""

    def represent_data(self, data: Any) -> yaml.Node:
        node = super().represent_data(data)
        if isinstance(node, yaml.CollectionNode):
            listed = isinstance(data, list) and len(data) > 1 and any(isinstance(item, dict) for item in data)
            inner = [item[1] if isinstance(item, tuple) else item for item in node.value]
            nested = any(isinstance(item, yaml.CollectionNode) and not item.flow_style for item in inner)
            numbers = isinstance(data, list) and all(isinstance(item, int | float) for item in data)
            section = isinstance(data, dict) and len(inner) > 1 and all(n.id == "mapping" for n in inner)
            node.flow_style = numbers or (not (listed or nested or section) and len(str(data)) < 110)
        return node

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: Any) -> bool:
        return True


# Quotes text such as 1e3, which the loader above would read as a number.
_Dumper.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"[-+]?[\d.]+[eE][-+]?\d+$"), None)


def read_yaml(text: str, source: str) -> tuple[Any, yaml.Node | None]:
    """The data, and the tree that knows the line of each part."""
    try:
        _check_events(text)
        loader = _Loader(text)
        tree = loader.get_single_node()
        return tree and loader.construct_document(tree), tree
    except yaml.MarkedYAMLError as error:
        mark, problem, mend = error.problem_mark, str(error.problem), error.note or _LAYOUT
        if mark and problem.endswith("cannot start any token"):
            found = text[mark.index : mark.index + 1]
            problem = f"{'a tab' if found.isspace() else repr(found)} cannot start a key or a value"
            mend = "Indent with spaces." if found.isspace() else "Put the text in quotes."
        line = f", line {mark.line + 1}" if mark else ""
        raise InvalidInput(f"{source}{line}: {problem}.", mend) from None
    except (yaml.reader.ReaderError, UnicodeEncodeError) as error:
        raise InvalidInput(f"{source}: {error.reason}.", "Save it again as plain UTF-8 text.") from None


def write_yaml(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110)
