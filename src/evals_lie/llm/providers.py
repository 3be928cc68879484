"""Which key an address gets."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from evals_lie.errors import EvalError
from evals_lie.settings import Settings

NO_KEY = """No API key, so no live model can be asked. Pick one:
  offline:      add --mock (lessons only), or set MOCK_MODE=true
  a recording:  add --replay FILE, such as recordings/smollm3.jsonl
  on Ollama:    add --local MODEL, such as granite3.3:2b
  live:         set OPENROUTER_API_KEY in .env, or LLM_BASE_URL and LLM_API_KEY"""


def key_name(settings: Settings) -> str:
    """The setting whose key goes to LLM_BASE_URL. Empty if there is none."""
    url = settings.url("LLM_BASE_URL")
    if settings.is_set("LLM_API_KEY"):
        return "LLM_API_KEY"
    if not settings.is_set("OPENROUTER_API_KEY"):
        if is_openrouter(url):
            raise EvalError(NO_KEY)
        return ""
    if is_openrouter(url) or is_loopback(url):
        return "OPENROUTER_API_KEY"
    raise EvalError(
        f"OPENROUTER_API_KEY is only for OpenRouter, but LLM_BASE_URL is {url}. Put "
        "that server's key in LLM_API_KEY. If it needs none, set LLM_API_KEY=none."
    )


def is_openrouter(url: str) -> bool:
    return f".{urlsplit(url).hostname}".endswith(".openrouter.ai")


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
