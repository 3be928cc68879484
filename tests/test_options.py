"""An option is declared once. The flag, the keyword and the reference agree."""

import re

import pytest

import evals_lie
from evals_lie.cli import label, measure
from evals_lie.options import flag_name

from support import ROOT, cli, cli_json, run, write

COMMANDS = ["check", "compare", "calibrate", "audit", "blame"]
ANSWERS = ROOT / "examples" / "answers.csv"


def test_each_flag_is_in_the_reference():
    options = [o for name in COMMANDS for o in measure.options_for(name)]
    every = {flag_name(o.name) for o in options + label.label_options() if o.flag}
    reference = (ROOT / "docs/toolbox/reference.md").read_text("utf-8")
    assert not every - set(re.findall(r"--[\w-]+", reference))


def test_mypy_reads_the_signatures():
    program = """from evals_lie import audit, blame, calibrate, check, compare, label
rate: float | None = check("a.csv", min_pass=1, html="a.html", pass_at=3).rate.value
check("a.csv", min_pas=1, html="a.html")
compare("a", "b", bye="topic")
calibrate("a.csv", splt="dev")
audit("a.csv", sampel=3)
blame("a.csv", k="3")
label("a.csv", sed=1)
"""
    flags = ["--follow-imports=silent", "--cache-dir", ROOT / ".mypy_cache"]
    said = run("-m", "mypy", *flags, write("mine.py", program)).stdout
    assert set(re.findall(r"^mine.py:(\d): error", said, re.M)) == set("345678")


@pytest.mark.parametrize(
    "flags",
    [
        "--min-pass 0.9 --min-pass=0.1",
        "--by id --by question",
        "--judge-prompt a.txt --judge-prompt b.txt",
        "--out a.json --out b.json",
    ],
)
def test_a_flag_of_one_value_is_refused_twice(flags):
    code, found = cli_json("check", ANSWERS, *flags.split())
    assert code == 2
    assert f"{flags.split()[0]} takes one value" in found["error"]


def test_a_switch_may_be_given_twice():
    assert cli("check", ANSWERS, "--json", "--json").code == 1


@pytest.mark.parametrize("name", ["check", "audit"])
def test_a_generator_of_checks_reaches_every_row(name):
    rows = [{"question": f"Say {word}", "answer": word} for word in ("a", "B", "C")]
    report = getattr(evals_lie, name)(rows, checks=(f for f in [str.islower]))
    assert (report.tally.passed, report.tally.failed) == (1, 2)
