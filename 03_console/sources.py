"""The sources that the page may switch among. It names one, and nothing more."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from evals_lie.lesson import LLM, EvalError

import rag_tab
import toy_tab

RECORDINGS = Path(__file__).resolve().parents[1] / "recordings"


class Sources:
    def __init__(self, first: LLM, given: Namespace) -> None:
        settings = first.settings
        make = partial(LLM, settings=settings, concurrency=given.concurrency)
        self._makers: dict[str, Callable[[], LLM]] = {"mock": partial(make, mock=True)}

        own = [Path(file) for file in (given.replay, given.record) if file]
        replays = {}
        for file in dict.fromkeys(
            path.resolve() for path in [*sorted(RECORDINGS.glob("*.jsonl")), *own]
        ):
            name = f"replay {file.stem}"
            replays[file] = f"{name} (yours)" if name in self._makers else name
            self._makers[replays[file]] = partial(make, replay=file)

        self.name = replays[own[0].resolve()] if given.replay else first.source
        self.live = first if first.source == "live" else None
        if self.live and given.on_ollama:
            self.name = "local"
            first.concurrency = 1  # Or an abandoned run's queue would hold up the next.
        elif settings.names_an_endpoint and not self.live:
            self.live = make(settings=settings.replacing(MOCK_MODE="false"))
        if live := self.live:
            self._makers["local" if given.on_ollama else "live"] = lambda: live
        self.current, self._last_chosen = first, self.name

    def choose(self, name: str) -> None:
        if name not in self._makers:
            raise EvalError(f"Choose one of these sources: {', '.join(self._makers)}.")
        self._last_chosen = name
        chosen = self._makers[name]()
        chosen.open()  # If this fails, the source stays as it was.
        if self._last_chosen == name:  # Live is slow to open, and may be overtaken.
            self.name, self.current = name, chosen

    def state(self) -> dict[str, Any]:
        llm = self.current
        return {
            "source": llm.source,
            "recording": llm.is_recording,
            "models": {"judge": llm.model("judge"), "system": llm.model("system")},
            "chosen": self.name,
            "choices": list(self._makers),
            "waiting": llm.waiting,
        }


def gaps_in(llm: LLM) -> list[str]:
    """What a recording cannot play, so that nobody finds that out on stage."""
    if llm.source != "replay":
        return []
    toy = toy_tab.setup()
    start = toy["start"] | {"order": "both"}
    most_runs = next((n for n in (5, 3, 1) if _plays(llm, start | {"repeats": n})), 0)
    act_3 = start | {"policy": start["policy"].replace("14", "30")}
    presets = [
        name
        for name, preset in toy["presets"].items()
        if not _plays(llm, preset | {"repeats": 1})
    ]
    held = {
        "the headphones scenario": most_runs > 0,
        f"Runs above {most_runs}": most_runs in (0, 5),
        "the 30-day policy": _plays(llm, act_3),
        f"some presets ({', '.join(presets)})": not presets,
        "the Real RAG tab": _answers_on_the_rag_tab(llm),
    }
    return [part for part, is_held in held.items() if not is_held]


def _plays(llm: LLM, form: dict[str, Any]) -> bool:
    forms = (form | {"judge": judge} for judge in ("naive", "rubric"))
    return all(
        run["winner"]
        for ask in map(toy_tab.Ask.model_validate, forms)
        for event in toy_tab.judge(llm, ask)
        if (run := event.get("run") or event.get("control"))
    )


def _answers_on_the_rag_tab(llm: LLM) -> bool:
    rag = rag_tab.setup()
    forms = ({"question": one["text"], "k": rag["k"]} for one in rag["questions"])
    asks = map(rag_tab.Ask.model_validate, forms)
    return any(rag_tab.diagnose(llm, ask)["answer"] for ask in asks)
