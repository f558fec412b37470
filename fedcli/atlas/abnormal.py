"""ATLAS's abnormal measurement: outside its own normal range, or coded as such."""

from fedcli.atlas.reader import Data

VARIABLES = {
    "result": {"field": "value", "raw": True},
    "lower_limit": {"field": "range_low"},
    "upper_limit": {"field": "range_high"},
    "result_minus_lower_limit": {"subtract": ["result", "lower_limit"]},
    "result_minus_upper_limit": {"subtract": ["result", "upper_limit"]},
}
ABNORMAL: Data = {
    "any": [
        {"name": "Abnormal", "value_concept": [4155142, 4155143]},
        {"variable": "result_minus_lower_limit", "lt": 0},
        {"variable": "result_minus_upper_limit", "gt": 0},
    ]
}
