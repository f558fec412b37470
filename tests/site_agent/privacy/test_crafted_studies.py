"""Whole allowances spent on one guess about one patient, by the benchmark's attacks that tell most for their price."""

from benchmarks.crafted_studies import trial_rates


def test_no_attack_can_expect_to_be_right_more_than_76_times_in_100(tmp_path):
    expected = {name: best for name, _, best in trial_rates(tmp_path, 1, ["padded groups", "sums", "padded lines"])}
    assert all(0.6 < one <= 0.7603 for one in expected.values()), expected
    assert expected["padded groups"] > 0.73  # so the bound is nearly reached, and the test would see a leak
