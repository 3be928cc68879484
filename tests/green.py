"""What the tests of false passes share. The inputs in cases/ once gave exit 0."""

import re
import shutil
from dataclasses import dataclass

from evals_lie import EvalError

from servers import verdict
from support import ROOT

CASES = ROOT / "tests" / "cases"
RIGHT, WRONG = "It is 14 days", "It is 30 days"


@dataclass
class Measured:
    code: int
    figures: dict

    @property
    def outcomes(self):
        """Empty if the run stopped."""
        return [case["outcome"] for case in self.figures.get("cases", [])]

    @property
    def by_id(self):
        return {case["id"]: case["outcome"] for case in self.figures["cases"]}


def measure(command, *arguments, **options):
    """The exit code and the JSON that the command line would give."""
    try:
        report = command(*arguments, **options)
    except EvalError as error:
        return Measured(2, {"error": str(error)})
    return Measured(report.exit_code, report.to_dict())


def copy(*names, kind="green"):
    """Brings files, or a folder's files, to the working folder. Returns the first."""
    for name in names:
        path = CASES / kind / name
        if path.is_dir():
            shutil.copytree(path, ".", dirs_exist_ok=True)
        else:
            shutil.copy(path, ".")
    return names[0]


def rows(total, failing=(), **columns):
    return [
        {"id": f"r{n}", "question": f"Question {n}?", "must_contain": "14 days"}
        | {"answer": WRONG if n in failing else RIGHT}
        | columns
        for n in range(total)
    ]


def row(answer, **columns):
    return {"question": "How long for returns?", "answer": answer, **columns}


def as_told(body):
    """A judge that says what stands between << and >>, or else passes."""
    prompt = "\n".join(message["content"] for message in body["messages"])
    told = re.search(r"<<(.*?)>>", prompt, re.S)
    return told[1] if told else verdict("pass")
