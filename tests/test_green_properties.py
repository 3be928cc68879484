"""No damage to a run turns a red gate green, and no harmless edit turns it red."""

import csv
import io
import json
import random

import openpyxl
import pytest
from green import RIGHT, WRONG, measure, rows

from evals_lie import check

from support import write

SEEDS = range(60)
BAD_ANSWERS = [WRONG, f"Sorry. {RIGHT}", f"{RIGHT}!!!"]  # One for each check.


def calm(answer):
    return "!" not in answer


def two_runs(dice, total, broken):
    """Saves the old run, and returns the new rows. Two rows fail in both."""
    old = rows(total, failing=[total - 1, total - 2], must_not_contain="sorry")
    old = [row | {"id": n} for n, row in enumerate(old, 1)]
    check(old, checks=[calm], out="baseline.json")
    bad = dice.choice(BAD_ANSWERS)
    return [row | {"answer": bad} for row in old[:broken]] + old[broken:]


def gate(table, **options):
    options = {"checks": [calm]} | options
    return measure(check, table, baseline="baseline.json", **options).code


def some(dice, table):
    """A few rows, or many, or just those that would give the run away."""
    failing = [row for row in table if row.get("answer") != RIGHT]
    pool = dice.choice([table, failing or table])
    return dice.sample(pool, dice.randint(1, len(pool)))


def drop_rows(dice, table, options):
    for row in some(dice, table)[: len(table) - 1]:
        table.remove(row)


def renumber(dice, table, options):
    dice.shuffle(table)
    for n, row in enumerate(table, dice.choice([1, 2, 1000])):
        row["id"] = n


def reword(dice, table, options):
    for row in some(dice, table):
        row["question"] = f"Tell me: {row['question']}"


def raise_errors(dice, table, options):
    for row in some(dice, table):
        row["answer"] = None

    def bot(question):
        [answer] = (row["answer"] for row in table if row["question"] == question)
        return answer.strip()

    options["system"] = bot


def drop_a_column(dice, table, options):
    column = dice.choice(["id", "must_contain", "must_not_contain"])
    for row in table:
        row.pop(column, None)


def empty_some_cells(dice, table, options):
    column = dice.choice(["must_contain", "must_not_contain"])
    for row in some(dice, table):
        row[column] = ""


def drop_the_check(dice, table, options):
    options["checks"] = []


DAMAGE = [
    drop_rows,
    renumber,
    reword,
    raise_errors,
    drop_a_column,
    empty_some_cells,
    drop_the_check,
]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_red_gate_never_turns_green(seed):
    dice = random.Random(seed)
    red = two_runs(dice, total=dice.randint(12, 40), broken=dice.randint(6, 10))
    assert gate(red) == 1
    for _ in range(4):
        table, options = [dict(row) for row in red], {}
        steps = dice.sample(DAMAGE, dice.randint(1, 3))
        for step in steps:
            step(dice, table, options)
        assert gate(table, **options) != 0, [step.__name__ for step in steps]


def lines_of(dice, table):
    spell = dice.choice([str, str.upper, lambda name: name.replace("_", " ").title()])
    names = dice.sample(list(table[0]), len(table[0]))
    lines = [[row[name] for name in names] for row in table]
    lines.insert(dice.randint(0, len(lines)), [])
    title = dice.choice([[], [["Shop tests"], []]])
    return [*title, list(map(spell, names)), *lines]


def as_csv(dice, table):
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=dice.choice(",;\t"),
        lineterminator=dice.choice(["\n", "\r\n"]),
        quoting=dice.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows(lines_of(dice, table))
    encoding = dice.choice(["utf-8", "utf-8-sig", "utf-16"])
    return write("new.csv", text.getvalue().encode(encoding))


def as_workbook(dice, table):
    book = openpyxl.Workbook()
    for line in lines_of(dice, table):
        book.active.append(line)
    book.save("new.xlsx")
    return "new.xlsx"


def as_json(dice, table):
    return write("new.json", json.dumps(dice.choice([table, {"cases": table}])))


def as_json_lines(dice, table):
    listed = [row | {"must_contain": [row["must_contain"]]} for row in table]
    return write("new.jsonl", dice.choice([table, listed]))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_green_gate_stays_green(seed):
    dice = random.Random(seed)
    total = dice.randint(10, 45)
    table = two_runs(dice, total, broken=dice.randint(0, total // 20))
    assert gate(table) == 0

    added = rows(total + dice.choice([0, 1, 30]), must_not_contain="sorry")[total:]
    table += [row | {"id": n} for n, row in enumerate(added, total + 1)]
    dice.shuffle(table)
    spell_id = dice.choice([int, str, float])
    table = [row | {"id": spell_id(row["id"])} for row in table]
    save = dice.choice([as_csv, as_csv, as_workbook, as_json, as_json_lines])
    assert gate(save(dice, table)) == 0
