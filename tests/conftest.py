import compileall
import os
import shutil
import socket

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from evals_lie.cli.course import FOLDERS
from evals_lie.llm import live, patience
from evals_lie.settings import DEFAULTS

from servers import ModelServer, OpenRagServer
from support import ROOT, need

pytest_plugins = ["stage", "labelled", "html_pages"]
hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)
hypothesis_settings.load_profile("seeded")


def pytest_sessionstart():
    """Under PYTHONDONTWRITEBYTECODE, each process would compile the package again."""
    compileall.compile_dir(ROOT / "src", quiet=2)


@pytest.fixture(scope="session")
def dead_url():
    """A port that we hold, and that refuses every connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path, dead_url):
    """No test sees the developer's settings, or any server but its own."""
    monkeypatch.chdir(tmp_path)
    for name in DEFAULTS:
        monkeypatch.setenv(name, dead_url if name.endswith(("_URL", "_HOST")) else "")
    for name in ("FORCE_COLOR", "COLUMNS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")
    monkeypatch.setattr(live, "BACKOFF_SECONDS", (0.01, 0.01))
    monkeypatch.setattr(patience, "OUTAGE_SECONDS", 3)


@pytest.fixture
def model(monkeypatch):
    with ModelServer() as server:
        monkeypatch.setenv("LLM_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("JUDGE_MODEL", "test-judge")
        yield server


@pytest.fixture
def openrag(monkeypatch):
    with OpenRagServer() as server:
        monkeypatch.setenv("OPENRAG_URL", server.url)
        monkeypatch.setenv("OPENRAG_API_KEY", server.key)
        yield server


@pytest.fixture
def opensearch(monkeypatch):
    import httpx

    url = os.environ.get("TEST_OPENSEARCH_URL")
    need(url, "set TEST_OPENSEARCH_URL to a throwaway OpenSearch")
    prefix = f"test-{os.urandom(4).hex()}"
    monkeypatch.setenv("OPENSEARCH_URL", url)
    monkeypatch.setenv("OPENSEARCH_INDEX", prefix)
    with httpx.Client(base_url=url, timeout=60) as client:
        client.prefix = prefix
        yield client
        for index in client.get(f"/{prefix}*").json():
            client.delete(f"/{index}")


@pytest.fixture
def course(tmp_path):
    """A copy of the course in the working folder, to edit."""
    for name in FOLDERS:
        litter = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / name, tmp_path / name, ignore=litter)
    return tmp_path
