"""Only our own page, on this machine, may spend the key or change a file."""

from fastapi import Request

MAX_BODY_BYTES = 200_000
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def refusal(request: Request, port: int) -> tuple[int, str] | None:
    """The status and the reason, if the request is to be turned away."""
    host = request.headers.get("host", "")
    if host not in (f"127.0.0.1:{port}", f"localhost:{port}"):
        return 403, f"Foreign Host. Open http://127.0.0.1:{port} instead."
    if request.headers.get("origin", f"http://{host}") != f"http://{host}":
        return 403, "Foreign Origin. Only our own page may call it."
    if request.method in ("GET", "HEAD"):
        return None
    kind = request.headers.get("content-type", "").partition(";")[0]
    if kind.strip().lower() != "application/json":
        return 415, "Send the body as application/json."
    length = request.headers.get("content-length", "")
    if not length.isdecimal() or "transfer-encoding" in request.headers:
        return 411, "Send a Content-Length."
    if int(length) > MAX_BODY_BYTES:
        return 413, f"That is over {MAX_BODY_BYTES:,} bytes. Shorten the text."
    return None
