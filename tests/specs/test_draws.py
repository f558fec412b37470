"""Draws come back as they were sent, and bytes that are no draws are refused."""

import math
from dataclasses import replace

import pyarrow as pa
import pytest

from specs.protocol import cells
from specs.protocol.draws import SCHEMA, Draw, from_arrow, holds_draws, to_arrow
from specs.protocol.streams import write_stream

ONE = Draw("risk", "cases", {"sex": "male"}, is_sum=False, adds_up=True, value=-3, sd=5.125)
ROW = vars(ONE) | {"stratum": [("sex", "male")]}


def test_draws_come_back_as_sent():
    sent = [ONE, replace(ONE, is_sum=True, value=2**62), replace(ONE, stratum={})]
    assert holds_draws(to_arrow(sent)) and from_arrow(to_arrow(sent)) == sent


def test_a_column_from_a_later_version_is_ignored():
    assert from_arrow(write_stream(SCHEMA.append(pa.field("more", pa.int8())), [ROW | {"more": 1}])) == [ONE]


@pytest.mark.parametrize("stream", [b"", b"not arrow", cells.to_arrow([])])
def test_other_bytes_hold_no_draws(stream):
    assert not holds_draws(stream)
    with pytest.raises(ValueError, match="not an Arrow stream"):
        from_arrow(stream)


@pytest.mark.parametrize(
    ("stream", "words"),
    [
        (to_arrow([ONE])[:-40], "not an Arrow stream"),
        (write_stream(SCHEMA.with_metadata({b"fed.draws": b"2"}), [ROW]), "this version does not read"),
        (write_stream(SCHEMA.set(5, pa.field("value", pa.float64())), [ROW]), "this version does not read"),
        (write_stream(SCHEMA, [ROW | {"value": None}]), "lacks its name or its count"),
        (write_stream(SCHEMA, [ROW | {"stratum": [("sex", None)]}]), "lacks its label"),
        (to_arrow([ONE, replace(ONE, value=4)]), "comes twice"),
        *((to_arrow([replace(ONE, sd=sd)]), "standard deviation") for sd in (0, -5, math.nan, math.inf, 1e154)),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
def test_malformed_draws_are_refused(stream, words):
    with pytest.raises(ValueError, match=words):
        from_arrow(stream)
