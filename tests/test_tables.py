import pytest

from evals_lie import calibrate, check, files
from evals_lie.errors import EvalError
from evals_lie.read.cases import read_table
from evals_lie.settings import Settings

from support import write


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("question,reply\nq,a\n", '(?s)no "answer" column.*question, reply'),
        ("q,a\nq,b\n", '(?s)no "question" column.*no "answer" column'),
        ("question,answer\n", "no rows"),
        ("", "no rows"),
        ("question,answer,output\nq,a,b\n", 'line 2 .*two columns mean "answer"'),
        ('question;answer;must_contain\nq;a;["a", "b\n', "line 2 .*must_contain"),
    ],
)
def test_an_unclear_table_is_named_with_the_cause(content, message):
    with pytest.raises(EvalError, match=message):
        check(write("a.csv", content))


def test_a_label_that_is_neither_pass_nor_fail_is_named():
    with pytest.raises(EvalError, match=r'line 2.*"maybe"\. Use pass/fail'):
        read_table(write("a.csv", "verdict;label\npass;maybe\n"), ["label"])


def test_a_new_name_never_displaces_a_released_one():
    [case] = read_table([{"query": "new", "input": "old"}], ["question"]).cases
    assert (case.question, case.columns) == ("old", {"query": "new"})
    rows = [{"true_label": "fail", "predicted_label": "pass"}]
    assert calibrate(rows).matrix == (0, 0, 1, 0)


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
