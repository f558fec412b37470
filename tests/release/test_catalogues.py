"""A catalogue, and a warehouse's kept profile, of every version are still read."""

import lzma
import shutil
from contextlib import closing
from pathlib import Path

from site_agent.catalogue.stored import CATALOGUE_FILE, Catalogue
from site_agent.catalogue.tool import read_catalogue
from site_agent.compile.local import LocalData
from site_agent.compile.profile import Outline, Profile
from site_agent.config import Access, Policy
from site_agent.warehouse.kept_facts import KeptFacts
from site_agent.warehouse.remote import Remote
from specs.protocol.tools import ReadCatalogue
from tests.tiny_site import make_site

SAMPLES = Path(__file__).with_name("catalogues")


def test_each_sample_is_read(tmp_path):
    call = ReadCatalogue(concepts={"include": [1]}, tables=["condition"])
    with closing(make_site(tmp_path, person=[(1, 8532, 1960, 1, 1)])) as site:
        for version in range(1, Catalogue.model_fields["version"].default + 1):
            shutil.copy(SAMPLES / f"{version}.json", site.folder / CATALOGUE_FILE)
            codes = read_catalogue(site.store, Policy(), Access(), call)
            assert str(codes.made) == "2026-03-01"
            assert (codes.concepts.persons, codes.sources.persons) == ({1: (1200, 1300)}, {2: (56, 60)})
        for version in range(1, len(KeptFacts.versions) + 1):
            kept = lzma.decompress((SAMPLES / f"profile-{version}.sqlite.xz").read_bytes())
            (site.folder / KeptFacts.file).write_bytes(kept)
            unreached = LocalData(site.store, Remote(None, {}), 11)
            assert Profile(unreached).last_outline() == Outline(5342, ["condition"], False, {"persons": 5342})
