"""`fed graph`: the knowledge graph."""

import typer

from fedcli.cli.graph import browsing, concepts, concordance, relating, sources

app = typer.Typer(
    no_args_is_help=True,
    help="""Explore a knowledge graph of diseases, drugs and genes.

    \b
    Examples:
      fed graph schema --demo
      fed graph shared "multiple sclerosis" psoriasis --demo
      fed graph import hetionet/
    """,
)
app.command()(browsing.search)
app.command()(browsing.neighbours)
app.command()(relating.paths)
app.command()(relating.shared)
app.command()(relating.similarity)
app.command()(relating.similar)
app.command()(concepts.concepts)
app.command()(concordance.concordance)
app.command()(browsing.schema)
app.command()(browsing.query)
app.command("import")(sources.import_folder)
app.command()(sources.connect)
app.command()(sources.disconnect)
