"""YAML, Parquet, split tables, batch results and missing scores, with their limits."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from green import RIGHT, as_told, copy, measure, row, rows

from evals_lie import calibrate, check

from support import cli_json, write

MOST_BYTES, MOST_IN_A_CELL, MOST_DEPTH = 200 * 2**20, 10_000_000, 50
ONE_CASE = "- question: Returns?\n  answer: It is 14 days\n  must_contain: 14 days\n"


def parquet(table, **options):
    if isinstance(table, list):
        table = pa.Table.from_pylist(table)
    pq.write_table(table, "rows.parquet", **options)
    return "rows.parquet"


def assert_refused(path):
    result = measure(check, path)
    assert result.code == 2 and Path(path).name in result.figures["error"]


@pytest.mark.parametrize("name", ["cases.yaml", "answers.parquet", "split-table.json"])
def test_one_passes_and_one_fails(name):
    result = measure(check, copy(name, kind="files"))
    assert (result.code, sorted(result.outcomes)) == (1, ["fail", "pass"])


def test_yaml_with_anchors_blocks_and_other_names():
    text = """
- &returns
  Input: ¿Cuántos días?
  Output: |
    Well:
    14 days.
  must_contain: &phrases ["14 days", well]
- <<: *returns
  Output: Well, 30 days.
- {Input: And gifts, Output: "Well, 14 days", must_contain: *phrases}
"""
    assert measure(check, write("cases.yml", text)).outcomes == ["pass", "fail", "pass"]


@pytest.mark.parametrize("phrase", ["no", "12:30", "010", "2025-01-02"])
def test_a_ban_that_yaml_reads_as_another_type_does_not_miss(phrase):
    assert measure(check, write("fine.yaml", ONE_CASE)).code == 0
    text = (
        f"- question: q\n  answer: I say {phrase} now\n  must_not_contain: {phrase}\n"
    )
    assert measure(check, write("cases.yaml", text)).code != 0


def test_parquet_with_lists_and_empty_cells():
    table = [
        row(RIGHT, id=1, must_contain=["14 days", "is"], must_not_contain=None),
        row("It is free", id=2, must_contain=None, must_not_contain=["free"]),
    ]
    assert measure(check, parquet(table)).by_id == {"1": "pass", "2": "fail"}


def test_a_split_table_with_an_index():
    table = {
        "columns": ["inputs", "answer", "must_contain"],
        "index": [4, 9],
        "data": [["Returns?", RIGHT, "14 days"], ["Express?", "$5", "$9"]],
    }
    path = write("table.json", json.dumps(table))
    result = measure(check, path, columns={"question": "inputs"})
    assert result.outcomes == ["pass", "fail"]


def test_a_ragged_split_table_is_refused():
    table = {"columns": ["question", "answer", "must_not_contain"]}
    table["data"] = [["q", "Soon", "never"]]
    assert measure(check, write("table.json", json.dumps(table))).code == 0
    table["data"] += [["q", "It costs 9", "50 and is free", "free"]]
    assert_refused(write("table.json", json.dumps(table)))


def assert_one_message_is_enough(table, sources):
    """A user who adds just the flags that it names gets a result."""
    command = "check", table, "--rubric", "x"
    code, report = cli_json(*command)
    if code == 2:
        named = re.findall(r"--column\W+(\w+)=", json.dumps(report))
        flags = [f"--column={name}={sources[name]}" for name in set(named)]
        code, report = cli_json(*command, *flags)
    assert (code, report.get("passed")) == (0, 2), report


def test_one_message_gives_all_the_flags_for_a_batch(model):
    model.rule = as_told
    answer = "response.body.choices[0].message.content"
    sources = {"id": "custom_id", "question": "custom_id", "answer": answer}
    assert_one_message_is_enough(copy("batch.jsonl", kind="files"), sources)
    assert any("<answer>\nYou have 14 days.\n" in prompt for prompt in model.prompts)


def test_and_for_a_log_of_ones_own(model):
    model.rule = as_told
    log = [{"sent": {"body": f"Order {n}?"}, "got": {"body": RIGHT}} for n in (1, 2)]
    sources = {"question": "sent.body", "answer": "got.body"}
    assert_one_message_is_enough(write("log.jsonl", log), sources)


def assert_three_agree_and_one_is_unjudged(table):
    figures = measure(calibrate, table, pass_at=0.5).figures
    keys = "tp", "tn", "fp", "fn", "unjudged"
    assert [figures.get(key) for key in keys] == [2, 1, 0, 0, 1], figures


def test_a_missing_score_is_unjudged():
    assert_three_agree_and_one_is_unjudged(copy("nan-score.csv", kind="files"))


@pytest.mark.parametrize("save", [list, parquet, lambda t: write("rows.jsonl", t)])
def test_however_it_was_saved(save):
    scores = [("pass", 0.9), ("pass", float("nan")), ("fail", 0.2), ("pass", 0.8)]
    table = [{"label": label, "verdict": score} for label, score in scores]
    assert_three_agree_and_one_is_unjudged(save(table))


def nested_yaml(depth):
    return write("deep.yaml", f"{ONE_CASE}  extra: {'[' * depth}x{']' * depth}\n")


def aliased_yaml(depth, width):
    """Each line is a list of `width` aliases of the line before."""
    lines = ["  l0: &l0 fourteen days\n"] + [
        f"  l{n + 1}: &l{n + 1} [{', '.join([f'*l{n}'] * width)}]\n"
        for n in range(depth)
    ]
    return write("aliased.yaml", ONE_CASE + "".join(lines))


@pytest.mark.parametrize("depth", [MOST_DEPTH + 1, 5000])
def test_yaml_that_nests_too_deep(depth):
    assert measure(check, nested_yaml(MOST_DEPTH - 10)).code == 0
    assert_refused(nested_yaml(depth))


def test_yaml_that_nests_too_deep_through_aliases():
    assert measure(check, aliased_yaml(MOST_DEPTH - 10, width=1)).code == 0
    assert_refused(aliased_yaml(MOST_DEPTH + 1, width=1))
    assert_refused(write("loop.yaml", f"{ONE_CASE}  extra: &loop [*loop]\n"))


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
def test_aliases_that_multiply_are_refused_before_they_are_expanded():
    import resource

    assert measure(check, aliased_yaml(3, width=9)).code == 0
    done = subprocess.run(
        [sys.executable, "-m", "evals_lie", "check", aliased_yaml(12, width=9)],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)),
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.returncode == 2 and "aliased.yaml" in done.stderr
    assert "MemoryError" not in done.stderr


def test_aliases_count_towards_the_size():
    def repeated(times):
        first = f"{ONE_CASE}  page: &page {'x' * 100_000}\n"
        return write("cases.yaml", first + f"{ONE_CASE}  page: *page\n" * times)

    assert measure(check, repeated(2)).code == 0
    assert_refused(repeated(MOST_BYTES // 100_000 + 1))


def test_yaml_builds_no_python_object():
    assert measure(check, write("cases.yaml", ONE_CASE)).code == 0
    tagged = f"{ONE_CASE}  extra: !!python/object/apply:os.mkdir [made]\n"
    assert_refused(write("cases.yaml", tagged))
    assert not Path("made").exists()


@pytest.mark.parametrize(
    "save", [lambda: write("rows.yaml", ONE_CASE), lambda: parquet(rows(1))]
)
def test_a_file_that_is_too_large(save):
    path = save()
    assert measure(check, path).code == 0
    os.truncate(path, MOST_BYTES + 1)
    assert re.search(r"\d MB", measure(check, path).figures["error"])


def test_parquet_that_nests_too_deep():
    def nested(depth):
        value = "x"
        for _ in range(depth):
            value = {"in": value}
        return parquet(rows(1, extra=value))

    assert measure(check, nested(MOST_DEPTH - 10)).code == 0
    assert_refused(nested(MOST_DEPTH + 1))


def test_a_parquet_cell_that_is_too_long():
    assert measure(check, parquet(rows(1, page="x" * 1000))).code == 0
    assert_refused(parquet(rows(1, page="x" * (MOST_IN_A_CELL + 1))))


def test_a_small_parquet_file_that_unpacks_past_the_limit():
    def repeated(times):
        page = pa.DictionaryArray.from_arrays([0] * times, ["x" * 2**19])
        table = pa.Table.from_pylist(rows(times)).append_column("page", page)
        return parquet(table, store_schema=False)

    assert measure(check, repeated(2)).code == 0
    assert_refused(repeated(MOST_BYTES // 2**19 + 1))


def test_half_a_parquet_file():
    path = parquet(rows(3))
    assert measure(check, path).code == 0
    os.truncate(path, Path(path).stat().st_size // 2)
    assert_refused(path)


def test_without_pyarrow_the_message_names_the_extra(monkeypatch):
    path = parquet(rows(1))
    for name in ("pyarrow", "pyarrow.parquet"):
        monkeypatch.setitem(sys.modules, name, None)
    assert "[parquet]" in measure(check, path).figures["error"]
