"""What counts as the answer, in whatever a system returns."""

import json
from decimal import Decimal
from enum import Enum

import numpy as np
import pytest
from chat_shapes import called, said
from green import measure

from evals_lie import check


def outcome(returned, **asks):
    row = {"question": "How long?", **asks}
    [only] = measure(check, [row], system=lambda _: returned).outcomes
    return only


@pytest.mark.parametrize(
    "returned", [("no", ["14 days"], {}), ("14 days",), (said("no"), ["14 days"], 1)]
)
def test_a_tuple_of_no_known_form_is_an_error(returned):
    assert outcome(returned, must_contain="14 days") == "error"


def test_a_tuple_may_be_messages():
    assert outcome((*called("look"), said("14 days")), must_contain="14 days") == "pass"


@pytest.mark.parametrize("key", ["answer", "Response", "result", "text"])
@pytest.mark.parametrize("save", [dict, json.dumps])
def test_a_phrase_in_the_sources_is_not_in_the_answer(key, save):
    def asked(words):
        returned = save({key: words, "sources": ["14 days"]})
        return outcome(returned, must_contain="14 days")

    assert asked("It is 14 days.") == "pass"
    assert {asked("No."), asked("")} <= {"fail", "error"}


def test_an_object_with_no_answer_field_is_searched_whole():
    assert outcome({"window": "14 days", "fee": 0}, must_contain="14 days") == "pass"


class Tier(Enum):
    GOLD = "gold"


@pytest.mark.parametrize(
    ("returned", "expected"),
    [
        (Tier.GOLD, "gold"),
        (np.int64(3), "3"),
        (np.bool_(True), "true"),
        (Decimal("1.50"), "1.50"),
        (np.array([1, 2]), "[1, 2]"),
        ({"tier": Tier.GOLD, "ids": np.array([1])}, {"tier": "gold", "ids": [1]}),
    ],
    ids=repr,
)
def test_enums_numpy_and_decimals_are_json_values(returned, expected):
    assert outcome(returned, must_equal=expected) == "pass"
    assert outcome(returned, must_equal="other") == "fail"
