"""An app behind the guards. Every failure reaches its page as {"error": cause}."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles

from evals_lie.errors import EvalError
from evals_lie.llm.abandoning import Caller, current_caller
from evals_lie.web import guards

Forward = Callable[[Request], Awaitable[Response]]


class Static(StaticFiles):
    async def get_response(self, path: str, scope: Any) -> Response:
        response = await super().get_response(path, scope)
        if path.endswith(".js"):  # Some Windows machines call it text/plain.
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response


def as_json(body: dict[str, Any], status: int = 200) -> Response:
    """Escaped to ASCII, since pasted text can hold what UTF-8 cannot encode."""
    return Response(json.dumps(body), status, media_type="application/json")


async def _stop_on_hang_up(request: Request) -> None:
    """A request's calls to a model stop once its page no longer waits for it."""
    caller = Caller()
    current_caller.set(caller)

    async def watch() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        caller.hang_up()

    request.state.watcher = asyncio.create_task(watch())


def guarded_app(port: int, remedies: Mapping[str, str]) -> FastAPI:
    """`remedies` says what to do about a field that is refused, in the page's words."""
    app = FastAPI(openapi_url=None, dependencies=[Depends(_stop_on_hang_up)])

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
        said = (
            remedies.get(field, f'The server cannot take "{field}". Reload the page.')
            for field in fields
        )
        return as_json({"error": " ".join(said)}, 422)

    return app


def mount_page(app: FastAPI, folder: Path) -> None:
    app.mount("/shared", Static(directory=Path(__file__).parent / "static"))
    app.mount("/", Static(directory=folder, html=True))
