"""The routes. Every failure reaches the page as {"error": cause}."""

import json
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import StreamingResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from evals_lie.errors import EvalError

import guards
import rag_tab
import toy_tab
from sources import Sources

Forward = Callable[[Request], Awaitable[Response]]
# For a field that the server cannot take: what to do, in the page's own words.
REMEDIES = {
    "question": "Type a question.",
    "reply_a": "Type reply A.",
    "reply_b": "Type reply B.",
    "model": "Write the judge model's name with no spaces, as in vendor/model.",
    "k": "Set k to a whole number from 1 to 20.",
    "evidence": "Give at most 20 phrases of evidence.",
}


class Static(StaticFiles):
    async def get_response(self, path: str, scope: Any) -> Response:
        response = await super().get_response(path, scope)
        if path.endswith(".js"):  # Some Windows machines call it text/plain.
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response


def as_json(body: dict[str, Any], status: int = 200) -> Response:
    """Escaped to ASCII, since pasted text can hold what UTF-8 cannot encode."""
    return Response(json.dumps(body), status, media_type="application/json")


class Choice(BaseModel, extra="forbid"):
    name: str


def make_app(sources: Sources, port: int) -> FastAPI:
    app = FastAPI(openapi_url=None)

    @app.middleware("http")
    async def guard(request: Request, forward: Forward) -> Response:
        if refused := guards.refusal(request, port):
            response = as_json({"error": refused[1]}, refused[0])
        else:
            response = await forward(request)
        response.headers.update(guards.HEADERS)
        return response

    @app.exception_handler(EvalError)
    def cannot_measure(_: Request, error: EvalError) -> Response:
        return as_json({"error": str(error)}, 400)

    @app.exception_handler(RequestValidationError)
    def bad_request(_: Request, error: RequestValidationError) -> Response:
        fields = (str(problem["loc"][-1]) for problem in error.errors())
        remedies = (
            REMEDIES.get(field, f'The server cannot take "{field}". Reload the page.')
            for field in fields
        )
        return as_json({"error": " ".join(remedies)}, 422)

    @app.get("/api/setup")
    def setup() -> Response:
        tabs = {"toy": toy_tab.setup(), "rag": rag_tab.setup()}
        return as_json(sources.state() | tabs)

    @app.get("/api/source")
    async def source() -> Response:  # Async, so that hung calls cannot crowd it out.
        return as_json(sources.state())

    @app.post("/api/source")
    def choose(choice: Choice) -> Response:
        sources.choose(choice.name)
        return as_json(sources.state())

    @app.post("/api/judge")
    def judge(ask: toy_tab.Ask) -> Response:
        llm = sources.current
        origin = {"source": llm.source, "model": ask.model or llm.model("judge")}
        lines = (json.dumps(event | origin) + "\n" for event in toy_tab.judge(llm, ask))
        return StreamingResponse(lines, media_type="application/x-ndjson")

    @app.post("/api/rag")
    def rag(ask: rag_tab.Ask) -> Response:
        llm = sources.current
        system = "OpenRAG, live" if ask.store == "openrag" else llm.model("system")
        origin = {"source": llm.source, "model": llm.model("judge"), "system": system}
        return as_json(rag_tab.diagnose(llm, ask) | origin)

    app.mount("/", Static(directory=Path(__file__).parent / "static", html=True))
    return app
