"""The sources that the page may switch among. It names one, and nothing more."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from evals_lie.errors import EvalError
from evals_lie.llm import LLM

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
            replays[file] = name + " (yours)" * (name in self._makers)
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
        self.current = first

    def choose(self, name: str) -> None:
        if name not in self._makers:
            raise EvalError(f"Choose one of these sources: {', '.join(self._makers)}.")
        chosen = self._makers[name]()
        chosen.open()  # If this fails, the source stays as it was.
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
