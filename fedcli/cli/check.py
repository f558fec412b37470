"""`fed check`: is a spec valid, and what does it say?"""

from fedcli.cli.options import AsOf, Demo, SitesFile, SpecFile
from specs.support.terminal import remark


def check(spec: SpecFile, sites: SitesFile = None, demo: Demo = False, as_of: AsOf = None) -> None:
    """Read a spec back in plain English, name its traps, and say which sites would decline it.

    No study is run. Without sites, only the spec is checked.

    \b
    Example:
      fed check study.yaml
      fed check study.yaml --demo
    """
    from fedcli.documents.document import reading_section
    from fedcli.lints import lint
    from fedcli.report.blocks import Paragraph, Section
    from fedcli.report.sites import prospects_section
    from fedcli.report.terminal import draw
    from fedcli.toolbox import Toolbox
    from specs.language.readback import read_back

    with Toolbox(sites, demo=demo, as_of=as_of) as toolbox:
        study = (checked := toolbox.checked(spec)).study
        answers = toolbox.prospects(study)
    traps = lint(study)
    sections = [reading_section(read_back(study), study.title or "The study")]
    for heading, lines in (("From the graph", checked.with_provenance()), ("Possible traps", traps)):
        sections += [Section(heading, [Paragraph(line, "bullet") for line in lines])] * bool(lines)
    draw([*sections, prospects_section(answers)] if answers else sections)
    remark(f"{spec} is valid" + (", but see the possible traps." if traps else "."))
    if declining := [answer.name for answer in answers if answer.status in ("cannot_answer", "refused")]:
        remark(f"Sites that would not answer it: {', '.join(declining)}.")
