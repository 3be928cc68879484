from pathlib import Path

from evals_lie import check


def test_eval() -> None:
    check(Path(__file__).with_name("eval.toml")).assert_holds()
