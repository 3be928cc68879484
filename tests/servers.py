"""Real HTTP servers on loopback, which play a model endpoint and OpenRAG."""

import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from evals_lie.llm import standin
from evals_lie.llm.messages import Request


@dataclass
class Raw:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    drip: bool = False


def completion(content, finish="stop", **extra):
    choice = {"message": {"content": content}, "finish_reason": finish, **extra}
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "cost": 0.001}
    return Raw({"choices": [choice], "usage": usage})


def failure(status, message="no", **headers):
    return Raw({"error": {"code": status, "message": message}}, status, headers)


def verdict(word):
    return json.dumps({"reason": "because", "verdict": word})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.answer(self, data)
        body = reply.body if isinstance(reply.body, str) else json.dumps(reply.body)
        with suppress(OSError):
            self.send_response(reply.status)
            for name, value in (
                {"Content-Type": "application/json"} | reply.headers
            ).items():
                self.send_header(name, value)
            self.end_headers()
            while reply.drip and not self.server.closing.wait(0.05):
                self.wfile.write(b" ")
            self.wfile.write(body.encode())

    do_GET = do_PUT = do_DELETE = do_POST

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class ModelServer(Server):
    """Plays `script` in order, and then `rule(body)`. Either may give text or a Raw."""

    def __init__(self):
        super().__init__()
        self.requests, self.times, self.script = [], [], []
        self.rule = self.like_the_standin

    @property
    def prompts(self):
        return [body["messages"][0]["content"] for body in self.requests]

    def says(self, reply):
        self.rule = lambda body: reply

    def by_prompt(self, rule):
        self.rule = lambda body: rule(body["messages"][0]["content"])

    @staticmethod
    def like_the_standin(body):
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        prompt = body["messages"][0]["content"]
        return standin.reply_to(Request("judge", "", prompt, schema=schema))

    def answer(self, request, data):
        body = json.loads(data)
        self.headers = request.headers
        self.authorization = request.headers["Authorization"]
        self.requests.append(body)
        self.times.append(time.monotonic())
        reply = self.script.pop(0) if self.script else self.rule(body)
        return reply if isinstance(reply, Raw) else completion(reply)


def source(filename="refund-policy.md", text="Returns within 14 days."):
    return {
        "filename": filename,
        "text": text,
        "score": 1.5,
        "page": 1,
        "mimetype": None,
    }


class OpenRagServer(Server):
    """OpenRAG 0.8's routes and error shapes. It retrieves nothing: tests set that."""

    key = "orag_test_key_123"

    def __init__(self):
        super().__init__()
        self.base = "/v1"
        self.chat = Raw({"response": "Within 14 days.", "sources": [source()]})
        self.results, self.uploaded, self.failing, self.polls = [source()], [], {}, 0
        self.skipped = {}  # A file's name, and the reason.

    def answer(self, request, data):
        if not request.path.startswith(self.base):
            if self.base == "/v1":
                return Raw({"detail": "Not Found"}, 404)
            return Raw("<html>404</html>", 404, {"Content-Type": "text/html"})
        if request.headers["X-API-Key"] != self.key:
            detail = {"error": "Invalid API key", "message": "It is not known"}
            return Raw({"detail": detail}, 401)
        match request.command, request.path.removeprefix(self.base):
            case "POST", "/chat" if "message" in json.loads(data):
                return self.chat
            case "POST", "/search" if "query" in json.loads(data):
                return Raw({"results": self.results})
            case "POST", "/documents/ingest":
                self.uploaded = re.findall(
                    r'name="file"; filename="(.*?)"', data.decode()
                )
                return Raw({"task_id": "t1", "file_count": len(self.uploaded)}, 202)
            case "GET", "/tasks/t1":
                return self._task()
        return Raw({"detail": "Not Found"}, 404)

    def _task(self):
        self.polls += 1
        if self.polls == 1:
            return Raw({"task_id": "t1", "status": "running", "files": {}})
        files = {
            f"upload-{name}": {
                "filename": name,
                "status": "failed" if name in self.failing else "completed",
                "error": self.failing.get(name),
            }
            for name in self.uploaded
        }
        for name, reason in self.skipped.items():
            result = {"status": "skipped", "reason": reason}
            files[f"upload-{name}"] |= {"status": "skipped", "result": result}
        return Raw({"task_id": "t1", "status": "completed", "files": files})
