"""A scripted model server on 127.0.0.1 that speaks both APIs."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Raw(NamedTuple):
    status: int
    body: str = ""
    headers: tuple = ()


class Reply(NamedTuple):
    text: str
    finished: bool = True
    tokens_read: int = 1


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def instructions(self):
        first = self.body["messages"][0]
        return first["content"] if first["role"] == "system" else self.body.get("system", "")

    @property
    def message(self):
        return self.body["messages"][-1]["content"]

    @property
    def data(self):
        return json.loads(self.message)


def verdict(*deductions):
    return {"reasoning": "…", "deductions": [{"number": number, "quote": quote} for number, quote in deductions]}


class Server(ThreadingHTTPServer):
    """`script` is a reply, or a function from a request to one: a text, a JSON value, a `Reply` or a `Raw`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = verdict()
        self.requests = []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()

    def __exit__(self, *details):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.requests.append(request)
        reply = self.server.script(request) if callable(self.server.script) else self.server.script
        if not isinstance(reply, Raw | Reply):
            reply = Reply(reply if isinstance(reply, str) else json.dumps(reply))
        if isinstance(reply, Reply):
            reply = Raw(200, json.dumps((_message if "/messages" in self.path else _completion)(reply)))
        with suppress(OSError):
            self.send_response(reply.status)
            for header in (("Content-Type", "application/json"), ("retry-after-ms", "1"), *reply.headers):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(reply.body.encode())

    def log_message(self, *details):
        pass


def _completion(reply):
    choice = {"message": {"content": reply.text}, "finish_reason": "stop" if reply.finished else "length"}
    return {"choices": [choice], "usage": {"prompt_tokens": reply.tokens_read}}


def _message(reply):
    return {
        "content": [{"type": "thinking", "thinking": "…"}, {"type": "text", "text": reply.text}],
        "stop_reason": "end_turn" if reply.finished else "max_tokens",
        "usage": {"input_tokens": reply.tokens_read},
    }
