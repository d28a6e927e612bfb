"""A proxy that gives every tool the same sampling and the same budget for one task."""

import json
import threading
import urllib.error
import urllib.request
from http.client import HTTPResponse
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self

MAX_REQUESTS = 8
MAX_GENERATED = 1000
SAMPLING = {"temperature": 0, "chat_template_kwargs": {"enable_thinking": False}}
KEPT_FIELDS = ("model", "messages", "tools", "tool_choice", "stream", "stop")


class Meter(ThreadingHTTPServer):
    # Closing waits for the handlers, so the counts are final.
    daemon_threads = False

    def __init__(self, upstream: str, log: Path) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.upstream, self.log = upstream, log
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = self.prompt_tokens = self.generated = 0
        self.turn = threading.Lock()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever).start()
        return self

    def __exit__(self, exc_type: object, exc_val: object, exc_tb: object) -> None:
        self.shutdown()
        self.server_close()

    @property
    def is_spent(self) -> bool:
        return self.requests >= MAX_REQUESTS or self.generated >= MAX_GENERATED

    def record(self, request: dict[str, Any], reply: bytes) -> None:
        lines = (line.removeprefix(b"data: ") for line in reply.splitlines())
        chunks = [json.loads(line) for line in lines if line.startswith(b"{")]
        usage: dict[str, int] = next((chunk["usage"] for chunk in chunks if chunk.get("usage")), {})
        self.requests += 1
        self.prompt_tokens += usage.get("prompt_tokens", 0)
        # A reply that the tool hung up on has no usage, and came a token a chunk.
        self.generated += usage.get("completion_tokens", len(chunks))
        parts = [c.get("delta") or c.get("message", {}) for x in chunks for c in x.get("choices", [])]
        text = "".join(part.get("content") or "" for part in parts)
        calls = [call["function"] for part in parts for call in part.get("tool_calls", [])]
        said = "".join(call.get("name", "") + call.get("arguments", "") for call in calls)
        with self.log.open("a") as log:
            print(json.dumps({"request": request, "text": text, "calls": said}), file=log)


class Handler(BaseHTTPRequestHandler):
    server: Meter

    def do_GET(self) -> None:
        self.relay(None)

    def do_POST(self) -> None:
        meter = self.server
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with meter.turn:
            if meter.is_spent:
                self.begin(400, "application/json")
                self.wfile.write(b'{"error": {"message": "The budget for this task is spent."}}')
                return
            left = MAX_GENERATED - meter.generated
            wanted = asked.get("max_tokens") or asked.get("max_completion_tokens") or left
            request = {key: asked[key] for key in KEPT_FIELDS if key in asked} | SAMPLING
            request |= {"max_tokens": min(left, wanted), "stream_options": {"include_usage": True}}
            meter.record(request, self.relay(json.dumps(request).encode()))

    def relay(self, body: bytes | None) -> bytes:
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(self.server.upstream + self.path, body, headers)
        response: HTTPResponse | urllib.error.HTTPError
        try:
            response = urllib.request.urlopen(request)
        except urllib.error.HTTPError as error:
            response = error
        seen = b""
        with response:
            try:
                self.begin(response.status or 502, response.headers["Content-Type"])
                for line in response:
                    seen += line
                    self.wfile.write(line)
            except ConnectionError:
                pass  # The tool has heard enough.
        return seen

    def begin(self, status: int, content_type: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass
