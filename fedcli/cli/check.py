"""`fed check`: is a spec valid, and what does it say?"""

from fedcli.cli.options import AsOf, SpecFile


def check(spec: SpecFile, as_of: AsOf = None) -> None:
    """Validate a spec, read it back in plain English and name its traps. No site is asked.

    \b
    Example:
      fed check study.yaml
    """
    from fedcli.cli.output import remark
    from fedcli.plan.lints import lint
    from fedcli.report.blocks import Paragraph, Section
    from fedcli.report.document import reading_section
    from fedcli.report.terminal import draw
    from fedcli.toolbox import Toolbox
    from specs.readback import read_back

    study = Toolbox(as_of=as_of).check(spec)
    traps = lint(study)
    sections = [reading_section(read_back(study), study.title or "The study")]
    draw(sections + [Section("Possible traps", [Paragraph(trap, "bullet") for trap in traps])] * bool(traps))
    remark(f"{spec} is valid" + (", but see the possible traps." if traps else "."))
