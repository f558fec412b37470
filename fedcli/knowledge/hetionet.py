"""What Hetionet v1.0's published tables leave out: the names of its relations, and whence their edges came.

From Himmelstein et al., eLife 2017, doi:10.7554/eLife.26726.
"""

from typing import NamedTuple


class HetionetRelation(NamedTuple):
    verb: str
    edges: int
    resources: str


RELATIONS = {
    "AdG": HetionetRelation("downregulates", 102_240, "Bgee"),
    "AeG": HetionetRelation("expresses", 526_407, "Bgee or TISSUES"),
    "AuG": HetionetRelation("upregulates", 97_848, "Bgee"),
    "CbG": HetionetRelation("binds", 11_571, "BindingDB, DrugBank or DrugCentral"),
    "CcSE": HetionetRelation("causes", 138_944, "SIDER"),
    "CdG": HetionetRelation("downregulates", 21_102, "LINCS L1000"),
    "CpD": HetionetRelation("palliates", 390, "PharmacotherapyDB"),
    "CrC": HetionetRelation("resembles", 6_486, "chemical similarity"),
    "CtD": HetionetRelation("treats", 755, "PharmacotherapyDB"),
    "CuG": HetionetRelation("upregulates", 18_756, "LINCS L1000"),
    "DaG": HetionetRelation("associates", 12_623, "DISEASES, DisGeNET, DOAF or GWAS Catalog"),
    "DdG": HetionetRelation("downregulates", 7_623, "STARGEO"),
    "DlA": HetionetRelation("localizes", 3_602, "MEDLINE co-occurrence"),
    "DpS": HetionetRelation("presents", 3_357, "MEDLINE co-occurrence"),
    "DrD": HetionetRelation("resembles", 543, "MEDLINE co-occurrence"),
    "DuG": HetionetRelation("upregulates", 7_731, "STARGEO"),
    "GcG": HetionetRelation("covaries", 61_690, "evolutionary rate covariation"),
    "GiG": HetionetRelation("interacts", 147_164, "protein interaction databases"),
    "GpBP": HetionetRelation("participates", 559_504, "Gene Ontology"),
    "GpCC": HetionetRelation("participates", 73_566, "Gene Ontology"),
    "GpMF": HetionetRelation("participates", 97_222, "Gene Ontology"),
    "GpPW": HetionetRelation("participates", 84_372, "Pathway Interaction Database, Reactome or WikiPathways"),
    "GrG": HetionetRelation("regulates", 265_672, "LINCS L1000"),
    "PCiC": HetionetRelation("includes", 1_029, "DrugCentral"),
}


def source_of(code: str, edges: int, nodes: int) -> str | None:
    """The credit for a relation, if the counts are Hetionet's own: other graphs borrow its codes."""
    known = RELATIONS.get(code)
    return f"Hetionet v1.0, from {known.resources}" if known and (edges, nodes) == (known.edges, 47_031) else None
