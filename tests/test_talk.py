"""The runsheet, the slides' notes and `demo` tell one story, and it fits the hour."""

import os
import re
import subprocess
import sys
from itertools import pairwise

import pytest

from support import ROOT, cli, run

WORDS_A_MINUTE = 130
RUNSHEET = (ROOT / "docs/course/60min-runsheet.md").read_text("utf-8")
SLIDES = (ROOT / "docs" / "slides.md").read_text("utf-8").split("\n---\n")[1:]
PARTS = [
    [cell.strip(" `") for cell in line.split("|")[1:-1]]
    for line in re.findall(r"^\| \d+-\d+ \|.*", RUNSHEET, re.M)
]
COMMANDS = [part[3:] for part in PARTS if part[3].startswith("python")]


def ends(span):
    numbers = span.split("-")
    return int(numbers[0]), int(numbers[-1])


def minutes_of(slide):
    [notes] = re.findall(r"<!--(.*?)-->", slide, re.S)
    seconds = sum(map(int, re.findall(r"\[(\d+) s:", notes)))
    spoken = re.sub(r"\[.*?\]", "", notes, flags=re.S)
    return len(spoken.split()) / WORDS_A_MINUTE + seconds / 60


def test_the_parts_fill_the_hour_and_show_each_slide_once():
    clock = [ends(part[0]) for part in PARTS]
    assert clock[0][0] == 0 and clock[-1] == (52, 60)
    assert all(one[1] == following[0] for one, following in pairwise(clock))
    spans = [ends(part[2]) for part in PARTS[:-1]]
    shown = [number for first, last in spans for number in range(first, last + 1)]
    assert shown == list(range(1, len(SLIDES) + 1))


def test_the_notes_and_demos_keep_to_the_clock():
    elapsed = 0
    for minutes, name, slides, *_ in PARTS[:-1]:
        first, last = ends(slides)
        elapsed += sum(map(minutes_of, SLIDES[first - 1 : last]))
        assert elapsed == pytest.approx(ends(minutes)[1], abs=0.5), name


@pytest.mark.parametrize(("command", "code", "point"), COMMANDS)
def test_a_command_shows_its_point_on_one_screen(course, command, code, point):
    done = run(*command.split()[1:])
    assert done.code == int(code) and point in done.out
    assert len(done.stdout.splitlines()) <= 24


def test_demo_plays_the_runsheets_commands_in_order_and_does_not_wait():
    done = cli("demo")
    played = re.findall(r"^\$ (.*)", done.stdout.replace("/first_eval.py", ""), re.M)
    timed = [command for command, _, _ in COMMANDS]
    assert done.code == 0 and "Press Enter" not in done.out
    assert [command for command in played if command in timed] == timed
    assert all(c.endswith("--mock") for c in played if c not in timed)  # The four acts.


@pytest.mark.parametrize(("ci", "waits"), [("", True), ("true", False)])
def test_demo_waits_in_a_terminal_but_not_in_ci(ci, waits):
    ours, theirs = pytest.importorskip("pty").openpty()
    command, env = [sys.executable, "-m", "evals_lie", "demo"], os.environ | {"CI": ci}
    demo = subprocess.Popen(command, stdin=theirs, stdout=theirs, env=env)
    os.close(theirs)
    with demo, os.fdopen(ours, encoding="utf-8") as screen:
        seen = next(line for line in screen if re.search("Press Enter|01_naive", line))
        demo.kill()
    assert ("Press Enter" in seen) == waits
