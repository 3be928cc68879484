import re
import shlex

import pytest

from support import ROOT, cli, run, write

PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/**/*.md")),
    *sorted(ROOT.glob("0*/README.md")),
]
# Its commands need each other's files, so test_capstone.py runs them in order.
CHAPTER = ROOT / "06_capstone" / "README.md"
COMMAND = r"(?:python 0[012]|evals-lie \w+ examples)[^`]*"


def found_in_pages(pattern):
    return [
        hit
        for page in PAGES
        if page != CHAPTER
        for hit in re.findall(pattern, page.read_text("utf-8"), re.M | re.S)
    ]


def execute(command):
    program, *arguments = shlex.split(command)
    return {"python": run, "evals-lie": cli}[program](*arguments)


SHOWN = found_in_pages(r"^```console\n\$ (.*?)\n(.*?)^```")
SNIPPETS = found_in_pages(r"^```python\n(.*?)^```\n\n```text\n(.*?)^```")
IN_TABLES = set(found_in_pages(rf"\| `({COMMAND})` \|(?! \d \|)")) - dict(SHOWN).keys()


def test_no_example_escapes_these_tests():
    assert len(SHOWN) == len(found_in_pages("^```console")) > 10
    assert len(SNIPPETS) == len(found_in_pages("^```python")) > 2
    assert IN_TABLES


@pytest.mark.parametrize(
    ("command", "shown"), SHOWN, ids=[command for command, _ in SHOWN]
)
def test_a_command_prints_what_the_docs_show(course, command, shown):
    for saved in re.findall(r"--against (\S+)", command):
        execute(next(c for c, _ in SHOWN if c.endswith(f"--out {saved}")))
    parts = re.split(r"^\.\.\.\n", shown, flags=re.M)
    printed = execute(command).stdout
    assert re.fullmatch(".*".join(map(re.escape, parts)), printed, re.S), printed


@pytest.mark.parametrize(("code", "shown"), SNIPPETS, ids=range(len(SNIPPETS)))
def test_a_snippet_prints_what_the_docs_show(course, code, shown):
    assert run(write("snippet.py", code)).stdout == shown


@pytest.mark.parametrize("command", sorted(IN_TABLES))
def test_a_command_in_a_table_measures(course, command):
    done = execute(command)
    assert done.code in (0, 1) and done.out and "ERROR" not in done.out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings
            ]
