"""The one door to a model: live, replayed or the stand-in, and never a mix."""

import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from evals_lie.errors import CaseError, Declined, EvalError
from evals_lie.llm import standin, tabs
from evals_lie.llm.local import on_ollama
from evals_lie.llm.messages import Chat, Reply, Request, Role, Usage, text_of
from evals_lie.llm.recording import Recording
from evals_lie.options import MODEL, Flag
from evals_lie.settings import Settings
from evals_lie.text import without_reasoning
from evals_lie.threads import Done, Item, Progress, Workers

if TYPE_CHECKING:
    from evals_lie.llm.embeddings import Embedder, Vectors
    from evals_lie.llm.live import Endpoint

Source = Literal["live", "replay", "mock"]
DEFAULT_CONCURRENCY = 8


class LLM:
    """Where replies come from. Nothing is opened until a model is needed."""

    def __init__(
        self,
        *,
        mock: Annotated[bool, Flag(MODEL, "", "Refused if a judge is needed.")] = False,
        replay: Annotated[
            str | Path | None, Flag(MODEL, "FILE", "Use the replies in this recording.")
        ] = None,
        record: Annotated[
            str | Path | None,
            Flag(MODEL, "FILE", "Save live replies; run again to resume."),
        ] = None,
        concurrency: Annotated[
            int, Flag(MODEL, "N", "Calls in flight.")
        ] = DEFAULT_CONCURRENCY,
        settings: Settings | None = None,
        local: Annotated[
            str | None, Flag(MODEL, "MODEL", "Use this model on Ollama.")
        ] = None,
        model: Annotated[str | None, Flag(MODEL, "NAME", "Use this judge.")] = None,
    ) -> None:
        if mock + bool(replay) + bool(record) > 1:
            raise EvalError("Give only one of --mock, --replay and --record.")
        if local is not None and (mock or replay):
            raise EvalError("--local asks a real model now. Drop --mock and --replay.")
        self.workers = Workers(concurrency)
        self.settings = settings or Settings()
        if local is not None:
            self.settings = on_ollama(self.settings, local)
        elif not (mock or replay or record):
            mock = self.settings.flag("MOCK_MODE")
        if mock and model:
            raise EvalError("--model names a real judge. Drop --mock and MOCK_MODE.")
        self._judge, self._is_local = model, local is not None
        self.source: Source = "mock" if mock else "replay" if replay else "live"
        self.is_recording = bool(record)
        self.declines_by_row = False
        self.usage = Usage()
        self.calls_on_no_tab = 0
        self.on_reply: Callable[[Request, str], None] | None = None
        self._unrecorded: list[tuple[Request, str]] | None = None
        self.file = replay or record
        self._recording: Recording | None = None
        self._endpoint: Endpoint | None = None
        self._embedder: Embedder | None = None
        self._lock = threading.Lock()

    @property
    def concurrency(self) -> int:
        return self.workers.concurrency

    @concurrency.setter
    def concurrency(self, value: int) -> None:
        self.workers.concurrency = value

    @property
    def on_progress(self) -> Progress | None:
        return self.workers.on_progress

    @on_progress.setter
    def on_progress(self, value: Progress | None) -> None:
        self.workers.on_progress = value

    @property
    def waiting(self) -> dict[str, str]:
        """For each model whose calls are held up just now, the cause."""
        return self._endpoint.waiting if self._endpoint else {}

    @property
    def was_opened(self) -> bool:
        """Whether a live model or a recording has been needed."""
        return bool(self._endpoint or self._recording)

    def open(self) -> None:
        """Check the settings and the recording, without calling anything."""
        with self._lock:
            if self.source == "live" and not self._endpoint:
                from evals_lie.llm.live import Endpoint

                self._endpoint = Endpoint(self.settings, self._count, self._is_local)
            if self.file and not self._recording:
                self._recording = Recording(Path(self.file), writable=self.is_recording)

    def keep_replies(self) -> list[tuple[Request, str]]:
        """A list that gains each live reply that is not recorded. None is reused."""
        self._unrecorded = []
        return self._unrecorded

    def require_real(self) -> None:
        if self.source == "mock":
            raise Declined("cannot judge your own data: its verdicts would be made up")
        self.open()

    def model(self, role: Role) -> str:
        if self.source == "mock":
            return "" if role == "embedding" else "stand-in"
        chosen = self._judge if role == "judge" else None
        name = chosen or self.settings.text(f"{role.upper()}_MODEL")
        if role != "embedding":  # It has no default, so its name may be empty.
            name = name or self.settings.text("JUDGE_MODEL")
        if self.source == "replay":
            self.open()
        if self.source != "replay" or not self._recording:
            return name
        recorded = self._recording.model_for(role, name)
        if chosen and recorded != chosen:
            raise EvalError(
                f"{self.file} has no judge named {chosen}. Drop --model, to use "
                f"{recorded}, or name another recording."
            )
        return recorded

    def describe(self) -> str:
        if self.source == "mock":
            return "mock (a rule-based stand-in, not a model)"
        judge, system = self.model("judge"), self.model("system")
        names = judge if judge == system else f"judge {judge}, system {system}"
        return f"{self.source} ({names or self.model('embedding')})"

    def provenance(self) -> dict[str, str]:
        """The keys that name the source in JSON output and saved runs."""
        return {"source": self.source, "model": self.model("judge")}

    def map(self, work: Callable[[Item], Done], items: Sequence[Item]) -> list[Done]:
        """Do `work` on every item, several at a time when the calls are live.

        Work that waits for anything but this model belongs in `workers.map`.
        """
        if self.source != "live":
            return [work(item) for item in items]
        return self.workers.map(work, items)

    def answer(self, prompt: str | Chat, repeat: int = 0) -> str:
        """Ask the system under test. Raises CaseError if no whole answer comes."""
        return self.ask("system", prompt, _final_answer, repeat=repeat)

    def embed(self, texts: Sequence[str]) -> "Vectors":
        """A NumPy row of length 1 for each text, so `a @ b` is the cosine of two."""
        from evals_lie.llm.embeddings import Embedder

        self._embedder = self._embedder or Embedder(self)
        return self._embedder.embed(texts)

    def ask(
        self,
        role: Role,
        prompt: str | Chat,
        read: Callable[[str], Done],
        *,
        schema: dict[str, Any] | None = None,
        temperature: float = 0.0,
        repeat: int = 0,
        model: str | None = None,
    ) -> Done:
        """Return `read(reply)`. A reply is recorded only if it could be read."""
        self.open()
        model = model or self.model(role)
        text, chat = (
            (prompt, None) if isinstance(prompt, str) else (text_of(prompt), prompt)
        )
        request = Request(role, model, text, temperature, schema, repeat, chat)
        with self._recording.lock_for(request) if self._recording else nullcontext():
            recorded = self.reuse(request)
            reply = self.fetch(request) if recorded is None else Reply(recorded)
            if self.on_reply:
                self.on_reply(request, reply.text)
            if reply.cut_off:
                raise CaseError(
                    "the reply was cut off at the token limit; raise LLM_MAX_TOKENS",
                    raw=reply.text,
                )
            result = read(reply.text)
            if recorded is None:
                self.keep(request, reply.text)
            return result

    def reuse(self, request: Request) -> str | None:
        """The recorded reply. `ask` is this, `fetch` and `keep`, in that order."""
        text = self._recording.get(request) if self._recording else None
        if text is not None:
            with self._lock:
                self.usage.reused += 1
            if tab := tabs.current():
                tab.is_live = False
        return text

    def fetch(self, request: Request) -> Reply:
        if self._endpoint:
            return self._endpoint.ask(request)
        if self.source == "replay":
            raise CaseError(
                "this request is not in the recording; undo the edit, record again "
                "with --record, or ask a real model with --local MODEL"
            )
        standin.require_readable(request, self.declines_by_row)
        reply = Reply(standin.reply_to(request))
        self._count(reply)
        return reply

    def keep(self, request: Request, text: str) -> None:
        if self._recording:
            self._recording.add(request, text)
        elif self._unrecorded is not None and self.source == "live":
            self._unrecorded.append((request, text))

    def _count(self, reply: Reply) -> None:
        with self._lock:
            self.usage.add(reply)
            if tab := tabs.current():
                tab.costs.append(reply.cost)
                tab.is_live = tab.is_live and self.source == "live"
            else:
                self.calls_on_no_tab += 1


def _final_answer(reply: str) -> str:
    if answer := without_reasoning(reply):
        return answer
    raise CaseError("the model sent reasoning, but no answer", raw=reply)
