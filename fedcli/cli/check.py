"""`fed check`: is a spec valid, and what does it say?"""

from fedcli.cli.options import AsOf, SpecFile


def check(spec: SpecFile, as_of: AsOf = None) -> None:
    """Validate a spec and read it back in plain English. No site is asked.

    \b
    Example:
      fed check study.yaml
    """
    from fedcli.cli.output import remark
    from fedcli.report.document import reading_section
    from fedcli.report.terminal import draw
    from fedcli.toolbox import Toolbox
    from specs.readback import read_back

    reading = read_back(Toolbox(as_of=as_of).check(spec))
    draw([reading_section(reading, reading.title or "The study")])
    remark(f"{spec} is valid.")
