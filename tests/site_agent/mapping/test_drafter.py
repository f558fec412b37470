import pytest

from site_agent.importing.trial import draft_mapping, try_mapping
from site_agent.mapping.model import unsettled
from specs.errors import InvalidInput
from specs.support.yaml_text import read_yaml
from tests.site_agent.mapping.small import save


def drafted(folder, **tables):
    save(folder, **tables)
    draft_mapping(str(folder / "data"), folder / "athena", folder / "draft.yaml")
    return read_yaml((folder / "draft.yaml").read_text(), "the draft")[0]


def test_what_the_values_cannot_tell_is_left_to_staff(tmp_path):
    draft = drafted(
        tmp_path,
        people="id,born,sex\n007,1950,1\n7,1960,2\n",
        cover="id,start,end\n007,2010-01-01,2020-01-01\n7,2010-01-01,\n",
        dx="id,day,ndc,room,status\n7,01/02/2020,E119,6809,A\n007,03/04/2020,E1122,1191,B\n",
    )
    assert set(unsettled(draft)) == {
        ("data_through",),
        ("persons", 0, "sex", "values", "1"),
        ("persons", 0, "sex", "values", "2"),
        *(("records", n, *place) for n in (0, 1) for place in (("start", "format"), ("drop", "status"))),
        ("records", 1, "vocabulary"),
    }
    assert draft["records"][0]["vocabulary"] == "ICD10CM"  # whatever the column is called
    with pytest.raises(InvalidInput, match="still TODO"):
        try_mapping(tmp_path / "draft.yaml", tmp_path / "athena")


def test_odd_names_and_values_stay_text(tmp_path):
    draft = drafted(
        tmp_path,
        people='id,born,sex\n007,1950,F\n7,1960,"x: [\n# \x85\u2028"\n',
        dx='id,day,"dx: ""1"" #, it\'s"\n7,2020-01-01,E119\n',
        readme="Exported on Monday\n",
    )
    assert set(draft["persons"][0]["sex"]["values"]) == {"F", "X: [\n# \x85\u2028"}
    assert draft["records"][0]["codes"] == ['dx:_"1"_#,_it\'s'] and draft["periods"] == "from_records"


def test_a_file_is_never_overwritten(tmp_path):
    before = save(tmp_path).read_text()
    with pytest.raises(InvalidInput, match="never overwritten"):
        draft_mapping(str(tmp_path / "data"), tmp_path / "athena", tmp_path / "mapping.yaml")
    assert (tmp_path / "mapping.yaml").read_text() == before
