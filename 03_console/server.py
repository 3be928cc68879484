"""The routes. Every failure reaches the page as {"error": cause}."""

import json
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from evals_lie.lesson import as_json, guarded_app, mount_page

import rag_tab
import toy_tab
from sources import Sources, gaps_in

# For a field that the server cannot take: what to do, in the page's own words.
REMEDIES = {
    "question": "Type a question.",
    "reply_a": "Type reply A.",
    "reply_b": "Type reply B.",
    "model": "Write the judge model's name with no spaces, as in vendor/model.",
    "k": "Set k to a whole number from 1 to 20.",
    "evidence": "Give at most 20 phrases of evidence.",
}


class Choice(BaseModel, extra="forbid"):
    name: str


def make_app(sources: Sources, port: int) -> FastAPI:
    app = guarded_app(port, REMEDIES)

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

    @app.get("/api/gaps")
    def gaps() -> Response:
        return as_json({"gaps": gaps_in(sources.current)})

    @app.post("/api/judge")
    def judge(ask: toy_tab.Ask) -> Response:
        llm = sources.current
        origin = {"source": llm.source, "model": ask.model or llm.model("judge")}
        lines = (json.dumps(event | origin) + "\n" for event in toy_tab.judge(llm, ask))
        return StreamingResponse(lines, media_type="application/x-ndjson")

    @app.post("/api/rag")
    def rag(ask: rag_tab.Ask) -> Response:
        llm = sources.current
        return as_json(rag_tab.diagnose(llm, ask) | rag_tab.origin(llm, ask))

    @app.post("/api/rag/recorded")
    def recorded(ask: rag_tab.Ask) -> Response:
        return as_json(rag_tab.recorded_ks(sources.current, ask))

    @app.post("/api/rag/steps")
    def rag_steps(ask: rag_tab.Ask) -> Response:
        events = rag_tab.events(sources.current, ask)
        lines = (json.dumps(event) + "\n" for event in events)
        return StreamingResponse(lines, media_type="application/x-ndjson")

    mount_page(app, Path(__file__).parent / "static")
    return app
