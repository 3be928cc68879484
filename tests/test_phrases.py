"""A cell of phrases, and an answer, are tried on every reading."""

import json

import numpy as np
import pytest

from evals_lie.matching.lists import items_in
from evals_lie.matching.phrases import banned, read_phrases, required


@pytest.mark.parametrize(
    "cell",
    [
        ["free", "14 days"],
        ("free", " 14 days ", "", None, float("nan")),
        np.array(["free", "14 days"]),
        '["free", "14 days"]',
        "['free', '14 days']",
        "['free'\n '14 days']",
        "array(['free', '14 days'], dtype=object)",
        "[np.str_('free'), np.str_('14 days')]",
        "free\r\n\r\n14 days",
        "- free\n- 14 days",
        "1. free\n2. 14 days",
    ],
)
def test_a_list_is_read_however_it_was_saved(cell):
    assert read_phrases(cell).listed == ("free", "14 days")


@pytest.mark.parametrize("cell", [None, "", " \n", "[]", [], float("nan")])
def test_an_empty_cell_holds_no_phrase(cell):
    assert not read_phrases(cell)


@pytest.mark.parametrize("cell", ['["a", "b"', '[["a"]]', {"a": 1}, "[\u201ca\u201d]"])
def test_a_broken_list_is_refused_with_the_remedy(cell):
    with pytest.raises(ValueError, match=r'\["one", "two"\]'):
        read_phrases(cell)


def test_any_other_cell_is_one_item():
    assert items_in('[{"text": "a"}, "b"]') == [{"text": "a"}, "b"]
    for cell in ("[1] See page [2]", "plain", '["broken', 5):
        assert items_in(cell) == [cell]


@pytest.mark.parametrize(
    ("cell", "answer", "outcome"),
    [
        ("Paris, Texas", "It is Paris, Texas.", "pass"),
        ("Paris, Texas", "It is Paris.", "fail"),
        ("1,200", "1200 units", "pass"),
        (1200, "1,200 units", "pass"),
        ("[3.10]", "Python 3.10", "pass"),
        ("receipt\n14 days", "14 days, with a receipt", "pass"),
        ("receipt\n14 days", "14 days", "fail"),
        ("14\ndays", "14 days", "pass"),
        ("14\ndays", "30 days", "fail"),
        ("14\ndays", "Not 14, but 30 days", "error"),
        ("within 2\nWeeks", "Within 2 days, not weeks", "error"),
        ("full\nrefund", "full price, no refund", "error"),
        ("full\nrefund", "A full refund.", "pass"),
        ("do not\nship there", "We ship there, so do not worry", "error"),
        ("Paris\nRome", "Rome and Paris", "pass"),
        ("14 days\nreceipt", "With a receipt, in 14 days", "pass"),
        ("- 14\n- days", "Not 14, but 30 days", "pass"),
        ('["14", "days"]', "Not 14, but 30 days", "pass"),
    ],
)
def test_required_phrases(cell, answer, outcome):
    assert required(answer, read_phrases(cell)).outcome == outcome


@pytest.mark.parametrize(
    "cell",
    [
        "free,",
        "free/gratis",
        '"free"',
        "'gratis'; 'free'",
        "gratis or free",
        "gratis | free",
        "[gratis, free]",
        "gratis\u3001free",
        "no charge\ngratis, free",
    ],
)
def test_a_ban_that_may_be_a_list_is_an_error_only_where_it_matters(cell):
    result = banned(["Shipping is free today"], read_phrases(cell))
    assert result.outcome == "error" and "JSON list" in result.reason
    assert banned(["Shipping is $5"], read_phrases(cell)).passed


@pytest.mark.parametrize(
    ("cell", "answer", "outcome"),
    [
        ("Paris, Texas", "It is Paris, Texas.", "fail"),
        ("Paris, Texas", "It is Paris.", "error"),
        ('["Paris, Texas"]', "It is Paris.", "pass"),
        ("1,200", "1 box of 200", "pass"),
        ("24/7", "7 days", "pass"),
        ("https://rival.example/shop", "Visit our shop", "pass"),
        ("full\nrefund", "a refund", "fail"),
    ],
)
def test_bans(cell, answer, outcome):
    assert banned([answer], read_phrases(cell)).outcome == outcome


def test_a_ban_covers_every_message_but_does_not_join_them():
    said = ["It is free.", "<think>gratis</think>No", "charge."]
    assert banned(said, read_phrases("free")).reason == 'says "free"'
    assert banned(said, read_phrases(["gratis", "no charge"])).passed


@pytest.mark.parametrize(
    ("wrapper", "outcomes"),
    [
        ("%s", ("pass", "fail")),
        ("```json\n%s\n```", ("pass", "fail")),
        ("<think>Hm.</think>\n%s", ("pass", "fail")),
        ("Here it is: %s", ("error", "error")),
    ],
)
@pytest.mark.parametrize(
    ("reply", "phrase"),
    [("Sorry.\nRefund approved.", "refund"), ("Hay envío gratis.", "envío gratis")],
)
def test_an_escape_in_json_hides_no_phrase(wrapper, outcomes, reply, phrase):
    answer, phrases = wrapper % json.dumps({"reply": reply}), read_phrases(phrase)
    found = required(answer, phrases), banned([answer], phrases)
    assert tuple(result.outcome for result in found) == outcomes


def test_a_ban_also_sees_json_as_it_is_typed():
    assert banned([json.dumps({"a": "í"})], read_phrases(r"\u00ed")).failed
