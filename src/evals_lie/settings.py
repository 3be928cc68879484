"""Settings from the environment and .env. Each is checked only when it is used."""

import copy
import io
import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from evals_lie.errors import EvalError
from evals_lie.files import read_text
from evals_lie.redaction import redact, remember_secrets

__all__ = ["DEFAULTS", "Settings", "redact"]

DEFAULTS = {
    "OPENROUTER_API_KEY": "",
    "LLM_API_KEY": "",
    "LLM_BASE_URL": "https://openrouter.ai/api/v1",
    "LLM_TIMEOUT": "120",
    "LLM_MAX_TOKENS": "2048",
    "JUDGE_MODEL": "anthropic/claude-sonnet-4.6",
    "SYSTEM_MODEL": "",
    "EMBEDDING_MODEL": "",
    "MOCK_MODE": "false",
    "OLLAMA_HOST": "127.0.0.1:11434",
    "OPENRAG_URL": "http://localhost:8000",
    "OPENRAG_API_KEY": "",
    "OPENSEARCH_URL": "http://localhost:9200",
    "OPENSEARCH_INDEX": "evals-lie",
    "OPENSEARCH_REPLICAS": "0",
    "OPENSEARCH_TIMEOUT": "60",
    "OPENSEARCH_USER": "",
    "OPENSEARCH_PASSWORD": "",
    "OPENSEARCH_CA_CERTS": "",
    "OPENSEARCH_VERIFY_CERTS": "true",
}
_SECRETS = sorted(name for name in DEFAULTS if name.endswith(("_KEY", "_PASSWORD")))


class Settings:
    def __init__(self, course_folder: Path | None = None) -> None:
        """Use the .env of the working folder or, failing that, of `course_folder`."""
        folders = [Path.cwd(), *([course_folder] if course_folder else [])]
        files = [folder / ".env" for folder in folders]
        self.file = next((file for file in files if file.is_file()), None)
        from_file = _read_env_file(self.file) if self.file else {}
        self._given = from_file | dict(os.environ)
        remember_secrets(from_file)
        remember_secrets(os.environ)

    def replacing(self, **values: str) -> "Settings":
        changed = copy.copy(self)
        changed._given = self._given | values
        remember_secrets(values)
        return changed

    def is_set(self, name: str) -> bool:
        return bool(self._given.get(name, "").strip())

    @property
    def names_an_endpoint(self) -> bool:
        names = "LLM_API_KEY", "OPENROUTER_API_KEY", "LLM_BASE_URL"
        return any(map(self.is_set, names))

    def text(self, name: str) -> str:
        return self._given.get(name, "").strip() or DEFAULTS[name]

    def flag(self, name: str) -> bool:
        value = self.text(name).lower()
        if value not in ("true", "1", "yes", "on", "false", "0", "no", "off"):
            raise EvalError(f"{name} is {value!r}. Set it to true or false.")
        return value in ("true", "1", "yes", "on")

    def number(self, name: str) -> float:
        with suppress(ValueError):
            if 0 < (value := float(self.text(name))) <= 1_000_000:
                return value
        raise EvalError(
            f"{name} is {self.text(name)!r}. Set it to a number above 0 and up "
            f"to a million, such as {DEFAULTS[name]}."
        )

    def url(self, name: str) -> str:
        value = self.text(name).rstrip("/")
        try:
            parts = urlsplit(value)
            valid = parts.hostname and parts.port != 0 and len(value.split()) == 1
        except ValueError:
            valid = False
        if not valid or parts.scheme not in ("http", "https"):
            raise EvalError(
                f"{name} is not a web address. Set it to one like {DEFAULTS[name]}"
            )
        if _is_old_azure(parts):
            raise EvalError(
                f"{name} is an Azure address that needs an api-version. Set it to "
                f"{parts.scheme}://{parts.hostname}/openai/v1 instead, and set "
                "JUDGE_MODEL to the name of your deployment."
            )
        if parts.username or parts.password or parts.query:
            raise EvalError(
                f"{name} holds a login or a query, which messages would show. Give "
                "the bare address; .env.example lists the settings for credentials."
            )
        return value

    def key(self, name: str) -> str:
        value = self.text(name)
        if not all("!" <= character <= "~" for character in value):
            raise EvalError(
                f"{name} holds a space or an odd character. Paste the key again."
            )
        return value

    def scrub(self, complaint: str) -> str:
        """A server's error may echo a secret that is too short for `redact`."""
        complaint = redact(complaint)
        for name in _SECRETS:
            if len(secret := self.text(name)) >= 4:
                complaint = complaint.replace(secret, f"[{name}]")
        return complaint


def _is_old_azure(url: SplitResult) -> bool:
    on_azure = str(url.hostname).endswith(".azure.com")
    return "api-version=" in url.query or (on_azure and "/deployments/" in url.path)


def _read_env_file(path: Path) -> dict[str, str]:
    from dotenv import dotenv_values
    from dotenv.parser import parse_stream

    text = read_text(path)
    for binding in parse_stream(io.StringIO(text)):
        line = binding.original.string
        nameless = binding.key and binding.value is None
        # Other tools share this file, so only our own broken lines matter.
        if (binding.error or nameless) and any(name in line for name in DEFAULTS):
            blank_lines = line[: len(line) - len(line.lstrip())].count("\n")
            raise EvalError(
                f"{path}, line {binding.original.line + blank_lines}: cannot read "
                "this setting. Write it as NAME=value, and close any quote."
            )
    values = dotenv_values(stream=io.StringIO(text), interpolate=False)
    return {name.upper(): value or "" for name, value in values.items()}
