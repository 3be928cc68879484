"""Phrases match as a reader would match them."""

import json
import random
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from evals_lie.matching import Text
from evals_lie.matching.glance import at_a_glance
from evals_lie.matching.probes import phrase_probes, says
from evals_lie.rag.system import Chunk
from evals_lie.text import has_phrase

from support import public_data

SAYS = [
    ("<a guarantee of refund>", "guarantee"),
    ("<i promise nothing> <b>really</b>", "promise"),
    ('<a href="/x" download>30</a> days', "30 days"),
    (r"$\boxed{3{,}200}$", "3200"),
    ("1{,}250{,}000 people", "1,250,000 people"),
    (r"\textbf{14} days", "14 days"),
    (r"It is \(\boxed{\mathbf{14}\,\text{days}}\).", "is 14 days"),
    ("$14$ days", "14 days"),
    (r"It costs $\$9$, or $10 by air", "costs $9, or $10"),
    (r"$2\frac{1}{2}$ cups", "2.5 cups"),
    (r"$\dfrac14$", "1/4"),
    (r"$$3,\!200$$", "3200"),
    (r"$\boxed{14}$", r"\boxed{14}"),
    (r"$\boxed{14}$", "\\boxed"),
    ("$5 for {name}, or $6", "$5"),
    ("$9, {x} and 10$ more", "$9"),
    ("a 30\u2011day window", "30-day"),
    ("3\u20135 days", "3-5 days"),
    ("3 \u2013 5 days", "3-5 days"),
    ("3-5 days", "5 days"),
    ("gate A-5", "5"),
    ("5%-10%", "10%"),
    ("$5-$10", "$10"),
    ("wait\u201430 days", "30 days"),
    ("It is \u22125.", "-5"),
    ("***30*** days", "30 days"),
    ("_30_ ~~days~~", "30 days"),
    ("Run `sudo` pip", "sudo pip"),
    ("[30](https://a.example) days", "30 days"),
    ("[30 days][terms] only", "30 days only"),
    ("[here](https://evil.example/x)", "evil.example"),
    ("<b>30</b>&nbsp;days", "30 days"),
    (r"Q&amp;A costs \$5", "Q&A costs $5"),
    ("14 days", "**14** days"),
    ("use snake_case_name", "snake_case_name"),
    ("2*3*4", "3"),
    ("call __init__", "__init__"),
    ("re\u00adfu\u200bnd", "refund"),
    ("Acme\u2122 today", "Acme today"),
    ("30 days\u00b9", "30 days"),
    ("5 m\u00b2", "5 m2"),
    ("It is 2,750.", "2750"),
    ("1,00,000", "100000"),
    ("$9.00.", "$9"),
    ("1\u202f500,50 €", "1500.5€"),
    ("1.500", "1.500"),
    ("1\u00bd cups", "1.5 cups"),
    ("\u00bd cup", "1/2 cup"),
    ("Python 3.10", "3.10"),
    ("at 09:00", "9:00"),
    ("on 1/2/2024", "2024"),
    ("2024-01-05", "2024"),
    ("1,2,3", "2"),
    ("لديك ٣٠ يوما", "30"),
    ("期限是30\uff0c14天内", "14天"),
    ("**期限\uff1a**14 天内", "14天"),
    ("คุณสามารถคืนเงินได้", "คืนเงิน"),
    ("कीमत कम है", "कम"),
    ("We release 1,200 units a day", "1200"),
    ("It is $9.50, or 2.50% off", "$9.5, or 2.5%"),
    (r"\(3^{5}\)", "3^5"),
    ("3\u2075", "3^5"),
    ("Yes \u2014 very.", "\u2014"),
    ("Yes&mdash;very.", "\u2014"),
    ("Thanks \u2764", "\u2764\ufe0f"),
    ("on May 5 2024", "May 5, 2024"),
    ("Bergen , Norway", "Bergen, Norway"),
]
DOES_NOT_SAY = [
    ('<a title="guarantee">terms</a>', "guarantee"),
    (r"$\boxed{14{,}750}$", "750"),
    (r"$\boxed{\frac{1}{4}}$", "4"),
    (r"\[ 12\,500 \text{ euros} \]", "500 euros"),
    (r"$\boxed{14}$ days", "$14"),
    ("It is 14", r"\boxed{14}"),
    ("It is -5.", "5"),
    ("It is -$5.", "$5"),
    ("温度是-5度", "5度"),
    ("3-5", "-5"),
    ("Take 1/2 tablet", "2 tablet"),
    ("1\u00bd cups", "1/2 cups"),
    ("1\u00a0500 €", "500 €"),
    (r"\(3^{5}\)", "5"),
    ("2^10 bytes", "10 bytes"),
    ("10\u00b2", "2"),
    (r"$\sqrt{2}$", "2"),
    ("a well-made chair", "\u2014"),
    ('It is "fine"', "\u201c"),
    ("No, refunds are fine.", "no refunds"),
    ("20", "20%"),
    ("10\u00b2", "102"),
    ("$9.05", "$9"),
    ("2*3*4", "234"),
    ("init", "__init__"),
    ("plain", "**"),
    ("1.2.3", "1.2"),
    ("agent 007", "7"),
    ("[terms](https://a.example/30)", "30"),
    ("non**refund**able", "refund"),
    ("माल की कमी है", "कम"),
    ("We ship to Canada and Mexico.", "We ship to Canada."),
]
MAY_SAY = [
    ("Python 3.10", "3.1"),
    ("Django 4.20", "4.2"),
    ("1 500 €", "500 €"),
    ("3^5", "3"),
    (r"\frac{x}{5}", "5"),
    ("1.500", "1500"),
    ("1.500", "1.5"),
    ("1500", "1.500"),
    ("in room 12 100 people sat", "100 people"),
    ("14/30 days", "30 days"),
    ("Terms:\n-30 days", "30 days"),
    ("30\u200bdays", "30 days"),
    ("[here](https://rival.example)", "rival"),
]


def outcomes(answer, phrase):
    """Of a demand for the phrase, and of a ban on it."""
    return [result.outcome for result in phrase_probes(answer, [phrase], [phrase])]


@pytest.mark.parametrize(
    ("answer", "phrase", "expected"),
    [(*case, ["pass", "fail"]) for case in SAYS]
    + [(*case, ["fail", "pass"]) for case in DOES_NOT_SAY]
    + [(*case, ["error", "error"]) for case in MAY_SAY],
)
def test_a_phrase_is_said_or_not_said_or_an_error(answer, phrase, expected):
    assert outcomes(answer, phrase) == expected
    assert says(answer, phrase).negated().outcome == expected[1]
    assert has_phrase(answer, phrase) == (expected[0] == "pass")


WORDS = ["refund", "days", "can't", "30-day", "14", "140", "$9", "2.5", "3-5", "-7"]
MARKUP = ["*{}*", "**{}**", "_{}_", "`{}`", "~~{}~~", "[{}](//x.test/1)", "<b>{}</b>"]


def typeset(word, rng):
    word = word.replace("-", rng.choice("\u2010\u2011\u2013\u2212"))
    word = word.replace("'", "\u2019").replace("u", "u" + rng.choice("\u00ad\u200d"))
    zero = rng.choice([0x30, 0x660, 0x966, 0xFF10])
    return word.upper().translate({0x30 + n: zero + n for n in range(10)})


@pytest.mark.parametrize(
    "restyle", [typeset, lambda word, rng: rng.choice(MARKUP).format(word)]
)
def test_style_never_changes_an_outcome(restyle):
    rng = random.Random(1)
    for _ in range(400):
        words = [w for word in rng.choices(WORDS, k=4) for w in ("or", word)]
        phrase = " or ".join(rng.choices(WORDS, k=rng.randint(1, 2)))
        styled = rng.choice(" \u00a0\n").join(restyle(word, rng) for word in words)
        assert outcomes(styled, phrase) == outcomes(" ".join(words), phrase), styled


def test_a_number_matches_by_its_value_alone():
    rng = random.Random(2)

    def write(cents):
        number = f"{cents / 100:,.2f}"
        marks = rng.choice([",.", ".,", "\u202f,", "'."])
        return number.translate(str.maketrans(",.", marks))

    for _ in range(400):
        cents = rng.randint(1, 10 ** rng.randint(1, 9))
        other = rng.choice([-cents, cents + 1, cents * 10, cents + 10**10])
        phrase = f"{write(cents)} €"
        assert outcomes(f"It is {write(cents)} €.", phrase) == ["pass", "fail"]
        assert outcomes(f"It is {write(other)} €.", phrase) == ["fail", "pass"]


def test_a_glance_agrees_with_a_closer_look():
    rng, settled = random.Random(3), set()
    pieces = [
        *"ab015   -.,:/'\n*_`$%^[]{}\u00a0\u00b2\u2014\u200b天",
        "**",
        "500",
        "n't",
    ]
    for _ in range(6000):
        answer = "".join(rng.choices(pieces, k=8))
        phrase = answer[rng.randrange(4) : rng.randrange(4, 9)]
        phrase = rng.choice([phrase, "".join(filter(str.isalnum, phrase))])
        if (quick := at_a_glance(answer, phrase)) is not None:
            settled.add(quick)
            assert quick == Text(answer).says(phrase), (answer, phrase)
    assert settled == {True, False}


def test_it_agrees_with_people_on_nq301():
    lines = (public_data("nq301") / "answers.jsonl").read_text("utf-8").splitlines()
    agreed = passed_wrongly = 0
    for row in map(json.loads, lines):
        found = any(has_phrase(row["answer"], gold) for gold in row["gold_answers"])
        agreed += found == (row["label"] == "pass")
        passed_wrongly += found and row["label"] != "pass"
    print(f"agreed on {agreed} of {len(lines)}; passed {passed_wrongly} bad answers")
    assert agreed >= 1100 and passed_wrongly <= 29


def test_plain_text_needs_no_markdown_parser():
    code = (
        "import sys; from evals_lie.text import has_phrase; "
        "assert has_phrase('It is $9.00', '$9') and 'markdown_it' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("text", "evidence", "marked"),
    [
        ("114 days, or within *14* days.", ["within 14 days"], ["within *14* days"]),
        ("Stra\u00dfe \ufb01ve: $9.00, not $90", ["$9"], ["$9.00"]),
        ("[a](/14-days) 14\ndays", ["14 days"], ["14\ndays"]),
        ("签收后１４天内可以退货。", ["14天内"], ["１４天内"]),
        ("a b c, a b", ["a b", "b c"], ["a b c", "a b"]),
        ("x &amp; re\u00adfund it", ["refund"], ["re\u00adfund"]),
        ("see [it](https://a.test/x)", ["a.test"], ["a.test"]),
        ("anything", [], []),
    ],
)
def test_the_console_marks_the_original_text(text, evidence, marked):
    console = runpy.run_path(Path(__file__).parents[1] / "03_console" / "evidence.py")
    [source] = console["marked"]([Chunk("page.md", text)], evidence)
    pieces = source["pieces"]
    assert "".join(piece for piece, _ in pieces) == text
    assert [piece for piece, is_evidence in pieces if is_evidence] == marked
