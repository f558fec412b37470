"""The words of a condition's name tell its course and sex, or nothing."""

import pytest

from fedcli.coder.marks import course_of, sex_of
from specs.language.definitions import definitions


@pytest.mark.parametrize(
    ("name", "course", "sex"),
    [
        ("Fracture of rib", "acute", None),
        ("Late effect of fracture", "lasting", None),
        ("Acute monocytic leukemia", "lasting", None),
        ("Acute on chronic heart failure", None, None),
        ("Chronic prostatitis", "lasting", "male"),
        ("Abscess of female pelvis", "acute", "female"),
        ("Hydrocele of tunica vaginalis", None, None),
        ("Newborn affected by ectopic pregnancy", "acute", None),
        ("Thoracic back pain", "lasting", None),
        ("Acute low back pain", "acute", None),
        ("Cervical spondylosis", None, None),
    ],
)
def test_what_a_name_tells(name, course, sex):
    assert (course_of(name), sex_of(name)) == (course, sex)


def test_the_words_never_contradict_the_librarys_marks():
    conditions = [one for one in definitions().values() if one.tables == ("condition",)]
    assert [one.name for one in conditions if course_of(one.name) not in (one.course, None)] == []
    assert [one.name for one in conditions if sex_of(one.name) not in (one.sex, None)] == []
    assert sum(bool(course_of(one.name)) for one in conditions) > 0.3 * len(conditions)
