"""The labelling page across tabs, restarts and saved runs, and how it shows a chat."""

import random
from collections import defaultdict
from pathlib import Path

import pytest
from labelled import keys, marks, modes_in, reload, rename, row_in, settled, table
from playwright.sync_api import expect

from evals_lie import calibrate, check
from evals_lie.labels.labelling import Labelling
from evals_lie.marks import Mark

from support import write


def test_a_tab_shows_the_others_work_and_erases_none_of_it(desk):
    desk.start(table())
    one, two = desk.tab(), desk.tab()
    row = row_in(one)
    keys(one, "nwrong number\nminvents\n")
    keys(two, "sb")
    expect(two.locator("#note")).to_have_value("wrong number")
    reload(two).click("#disagreements")
    settled(two).click("#blind")
    assert marks() == {row: Mark(None, "wrong number", ("invents",))}

    keys(settled(two), "ntwice")
    keys(one, "nby far\n1")
    keys(two, "\nf")
    both = "wrong number\nby far\ntwice"
    assert marks() == {row: Mark(False, both)}
    expect(one.locator("#note")).to_have_value(both)
    expect(one.locator("#fail")).to_have_attribute("aria-pressed", "true")


def test_a_note_outlives_its_tab(desk):
    desk.start(table())
    keys(desk.tab(), "nfinished\n").close()
    assert [mark.note for mark in marks().values()] == ["finished"]
    keys(desk.tab(), "nand not finished").close(run_before_unload=True)
    expect(desk.tab().locator("#note")).to_have_value("finished\nand not finished")


def test_what_is_typed_while_the_server_is_down_is_saved_once_it_is_back(desk):
    desk.start(table())
    tab = desk.tab()
    desk.stop()
    expect(keys(tab, "nup first\nmpuff\nf").locator("#problem")).to_be_visible()
    desk.start("a.csv")
    assert marks() == {}
    row = row_in(reload(tab))
    assert marks() == {row: Mark(None, "up first", ("puff",))}


def test_undo_takes_back_one_visit_whole(desk):
    desk.start(table())
    tab = desk.tab()
    first = row_in(tab)
    keys(tab, "nkeep\npnpuff\nmrude\nfu")
    assert marks() == {first: Mark(True, "keep")}
    assert (tab.input_value("#note"), "rude" in tab.inner_text("#modes")) == ("", False)
    keys(tab, "su")
    assert marks() == {}


def test_a_mode_keeps_its_digit_and_a_merge_asks_first(desk):
    desk.start(table(6))
    tab = keys(desk.tab(), "mzeal\nfmRude\nf2fmrUDE \nmapt\nf")
    assert tab.get_by_title("Show the rows of Rude").inner_text() == "3 rows"
    desk.start("a.csv")
    for shown in (reload(tab), desk.tab()):
        assert modes_in(shown) == ["1 zeal", "2 Rude", "3 apt"]

    before, asked = marks(), []

    def answer(dialog):
        asked.append(dialog.message)
        dialog.dismiss() if len(asked) == 2 else dialog.accept("RUDE")

    tab.on("dialog", answer)
    tab.get_by_title("Rename or merge zeal").click()
    assert "Merge “zeal” into “Rude”?" in asked[1] and marks() == before
    tab.get_by_title("Rename or merge zeal").click()
    assert modes_in(reload(settled(tab))) == ["2 Rude", "3 apt"]
    keys(tab, "13")
    assert marks()[row_in(tab)].modes == ("apt",)


@pytest.mark.parametrize(("seed", "labels"), [(1, None), (2, "labels.csv")])
def test_random_work_in_two_tabs_with_a_restart_loses_nothing(desk, seed, labels):
    chance = random.Random(seed)
    desk.start(table(3), labels=labels)
    tabs = [desk.tab(), desk.tab()]
    words, modes, label = defaultdict(set), defaultdict(set), {}
    actions = ["note", "mode", "mode", "rename", "undone", "reload", "view", *"pfsbb"]
    done = set()

    for step, action in enumerate(["mode", *chance.sample(actions * 2, 24)]):
        if step == 12:
            desk.start("a.csv", labels=labels)
        tab, word = chance.choice(tabs), f"w{step}w"
        row = row_in(tab)
        if action == "reload":
            reload(tab)
        elif action == "view":
            views = reload(tab).locator("nav button, #modes [title^=Show]").all()
            chance.choice(views).click()
            settled(tab)
        elif action == "rename":
            if in_use := sorted(set().union(*modes.values())):
                old, new = chance.choice(in_use), chance.choice([word, word, in_use[0]])
                rename(reload(tab), old, new)
                for its in (its for its in modes.values() if old in its):
                    its.remove(old)
                    its.add(new)
                done.add(action)
        elif not row or action in "sb":
            keys(tab, action if row else "b")
        elif action == "note":
            keys(tab, f"n {word}\n")
            words[row].add(word)
        elif action == "mode":
            keys(tab, f"m{word}\n")
            modes[row].add(word)
        elif action == "undone":
            # The other tab renames the new mode before it is taken back.
            keys(tab, f"sbm{word}\nn{word}\n")
            rename(reload(tabs[tab is tabs[0]]), word, f"{word}2")
            keys(tab, "u")
            done.add(action)
        else:
            if "marked elsewhere" in keys(tab, action).inner_text("aside"):
                assert marks(labels=labels)[row].label == label[row]
                keys(tab, action)
            label[row] = action == "p"

        saved = defaultdict(Mark, marks(labels=labels))
        for row in ("r0", "r1", "r2"):
            assert set(saved[row].note.split()) == words[row]
            assert set(saved[row].modes) == modes[row]
            assert saved[row].label == label.get(row)
    assert label and any(words.values()) and any(modes.values())
    assert done == {"rename", "undone"}


def disagreements_in(desk, path):
    desk.start(path)
    tab = desk.tab()
    tab.click("#disagreements")
    return settled(tab)


def test_a_correction_under_disagreements_reaches_the_labels_file(desk):
    write("labels.csv", "id,label\nr0,pass\nr1,fail\n")
    calibrate(table(), labels="labels.csv", out="v1.json")
    tab = keys(disagreements_in(desk, "v1.json"), "nmy slip\np")
    assert "labels.csv" in tab.inner_text("#file")
    assert calibrate("a.csv", labels="labels.csv").matrix == (2, 0, 0, 0)
    assert marks(labels="labels.csv")["r1"] == Mark(True, "my slip", blind=False)


def test_a_run_shows_the_disagreements_of_its_dev_rows_and_no_others(desk):
    lines = [f"r{n},t{n // 2},a{n},pass,fail" for n in range(24)]
    rows = write("a.csv", "\n".join(["id,task,answer,verdict,label", *lines]))
    dev = calibrate(rows, split="dev", group="task", out="dev.json").rows
    calibrate(rows, group="task", out="all.json")
    calibrate(rows, split="test", group="task", out="test.json")
    for run in ("dev.json", "all.json"):
        shown = Labelling(Path(run), {}).disagreements()
        assert [row.id for row in shown] == [case.id for case in dev]
    assert f"1 of {len(dev)} " in disagreements_in(desk, "all.json").inner_text(
        "#where"
    )
    said = disagreements_in(desk, "test.json").inner_text("#reading")
    assert "is of the test split" in said and "judge said" not in said


def test_a_run_made_from_a_run_keeps_its_split_and_group(desk):
    lines = [f"r{n},t{n // 2},a{n},pass,fail" for n in range(24)]
    rows = write("a.csv", "\n".join(["id,task,answer,verdict,label", *lines]))
    dev = calibrate(rows, split="dev", group="task", out="run.json").rows
    calibrate(rows, group="task", out="all.json")
    assert [c.id for c in calibrate("all.json", split="dev").rows] == [
        c.id for c in dev
    ]

    tab = disagreements_in(desk, "run.json")
    calibrate(rows, split="test", group="task", out="test.json")
    assert not calibrate("test.json", out="run.json").disagreements
    desk.start("run.json")
    assert "Random sample" in reload(tab).inner_text("#where")
    assert not Labelling(Path("run.json"), {}).disagreements()


def test_a_correction_in_a_split_reaches_a_file_with_no_ids(desk):
    rows = write(
        "a.csv", "answer,verdict,label,split\na,pass,fail,test\nb,pass,fail,dev"
    )
    calibrate(rows, split="dev", out="dev.json")
    keys(disagreements_in(desk, "dev.json"), "p")
    assert [row.label for row in calibrate(rows).rows] == [False, True]


@pytest.mark.parametrize("restart", [False, True])
def test_a_note_follows_its_row_when_the_file_is_sorted(desk, restart):
    desk.start(table())
    tab = desk.tab()
    row = row_in(tab)
    head, *lines = Path("a.csv").read_text().splitlines()
    if restart:
        desk.stop()
    write("a.csv", "\n".join([head, *reversed(lines)]) + "\n")
    keys(tab, "nmine\n")
    if restart:
        desk.start("a.csv")
        reload(tab)
    assert marks() == {row: Mark(None, "mine")}


def test_a_pasted_log_stays_the_users_words(desk):
    log = "See:\nassistant: I will refund you"
    chat = [turn("system", "Be kind."), turn("user", log)]
    check([{"input": chat, "output": "No."}], judge=lambda row: True, out="run.json")
    desk.start("run.json")
    assert desk.tab().locator(".user p").all_inner_texts() == [log]


def turn(role, content, **more):
    return {"role": role, "content": content, **more}


@pytest.mark.parametrize("path", ["a.jsonl", "run.json"])
def test_a_chat_is_shown_as_steps_whatever_its_prompt_and_its_answer(desk, path):
    calls = [{"type": "tool_use", "id": n, "name": n, "input": {}} for n in "ab"]
    results = [
        {"type": "tool_result", "tool_use_id": n, "content": f"from {n}"} for n in "ba"
    ]
    chat = [turn("system", "Be kind.\n" * 500), turn("user", "Where is it?")]
    chat += [turn("assistant", calls), turn("user", results)]
    chat += [turn("assistant", "In Leeds."), turn("user", "Sure?")]
    write("a.jsonl", [{"input": chat, "output": ""}])
    check("a.jsonl", judge=lambda row: True, out="run.json")
    desk.start(path)
    tab = desk.tab()
    assert tab.locator(".user p").all_inner_texts() == ["Where is it?", "Sure?"]
    shown = tab.locator(".call summary").all_inner_texts()
    assert shown == ["Call 1: a({})\n→ from a", "Call 2: b({})\n→ from b"]
    assert "No reply" in tab.inner_text(".graded")
    tab.click(".instructions summary")
    expect(tab.locator(".graded")).to_be_in_viewport()


def test_a_trace_that_ends_in_a_call_has_that_call_as_its_answer(desk):
    call = {"id": "1", "function": {"name": "transfer", "arguments": "{}"}}
    chat = [turn("user", "A person, please."), turn("assistant", "", tool_calls=[call])]
    desk.start(write("a.jsonl", [{"messages": chat}]))
    shown = desk.tab().inner_text(".graded")
    assert shown == "Call 1, the answer: transfer({})\n→ No result is recorded."
