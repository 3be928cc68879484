import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evals_lie import files
from evals_lie.errors import EvalError
from evals_lie.settings import Settings
from evals_lie.read.table import read_table

from support import write













@pytest.mark.parametrize(
    ("cell", "phrases"),
    [
        ("a, b", ["a, b"]),
        ('["a", 1.10]', ["a", "1.10"]),
        ("['a', 'b']", ["a", "b"]),
        ("[citation needed]", ["[citation needed]"]),
        ("[]", []),
        (["a", ""], ["a"]),
        (0, ["0"]),
        (float("nan"), []),
    ],
)
def test_phrases(cell, phrases):
    assert read_table([{"p": cell}], ["p"]).rows[0].phrases("p") == phrases


def test_a_broken_list_or_label_is_named():
    [row] = read_table(write("a.csv", 'p;label\n["a", "b;maybe\n'), ["p", "label"]).rows
    with pytest.raises(EvalError, match=r"line 2.*not a list of phrases"):
        row.phrases("p")
    with pytest.raises(EvalError, match=r'line 2.*"maybe"\. Use pass/fail'):
        row.label("label")


def test_a_misspelt_optional_column_is_pointed_out(caplog):
    read_table([{"q": "?", "references": "x"}], ["q"], ["reference"])
    assert 'Is it "reference"?' in caplog.text
    with pytest.raises(EvalError, match='"must_contains" to "must_contain"'):
        read_table([{"q": "?", "must_contains": "x"}], ["q"], ["must_contain"])








@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_env_files_as_people_save_them(monkeypatch, encoding):
    monkeypatch.delenv("JUDGE_MODEL")
    monkeypatch.setenv("SYSTEM_MODEL", "from-environment")
    text = 'export JUDGE_MODEL = "a/b" # café\r\nSYSTEM_MODEL=from-file\r\n'
    write(".env", text.encode(encoding))
    assert Settings().text("JUDGE_MODEL") == "a/b"
    assert Settings().text("SYSTEM_MODEL") == "from-environment"


@pytest.mark.parametrize("line", ['OPENROUTER_API_KEY="sk-secret', "MOCK_MODE: true"])
def test_a_broken_env_line_is_named_but_not_shown(line):
    write(".env", f"# settings\n\n{line}\n")
    with pytest.raises(EvalError, match="line 3") as error:
        Settings()
    assert "sk-secret" not in str(error.value)


def test_a_failed_write_leaves_the_old_file(monkeypatch, tmp_path):
    path = write("run.json", "old")

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(files.os, "fsync", full_disk)
    with pytest.raises(EvalError, match="No space"):
        files.write_atomic(path, b"new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
