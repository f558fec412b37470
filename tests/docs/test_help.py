"""Both programs' help and shell completion, as a user meets them."""

import re
import subprocess

import pytest

from tests.commands import BIN, command
from tests.docs.shell import PROGRAMS, lines_of, parse
from tests.docs.test_references import COMMANDS


@pytest.mark.parametrize("name", COMMANDS)
def test_help_fits_80_columns_and_has_examples_that_parse(name):
    shown = command(*name.split(), "--help", env={"COLUMNS": "80"}).stdout
    assert max(map(len, shown.splitlines())) <= 80
    examples = [line for text in re.findall(r"^ *Examples?\b.*:\n((?:.+\n)+)", shown, re.M) for line in lines_of(text)]
    assert any(name in line for line in examples)
    for line in examples:
        if line.split()[0] in PROGRAMS and not line.endswith("--help"):
            parse(line)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("fed schedule history weekly --format h", "html"), ("site-agent do", "doctor")],
)
def test_bash_completes_a_word(typed, offered):
    program, *words = typed.split()
    script = f"""
        source <({program} --show-completion)
        COMP_WORDS=({typed}) COMP_CWORD={len(words)}
        $(complete -p {program} | grep -o '_[a-z_]*completion') {program}
        echo "${{COMPREPLY[@]}}"
    """
    done = subprocess.run(["bash", "-c", script], env={"PATH": f"{BIN}:/usr/bin:/bin"}, capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == ([offered], "")
