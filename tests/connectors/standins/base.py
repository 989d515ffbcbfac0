"""A local HTTP server that stands in for a service, and can be told to misbehave."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit


class Request(NamedTuple):
    method: str
    path: str
    values: dict
    """Every value of each parameter, from the query and the form."""
    headers: dict
    json: object = None

    def get(self, name, default=None):
        return self.values.get(name, [default])[0]


class Reply(NamedTuple):
    body: object = b""
    status: int = 200
    headers: tuple = ()


HANG_UP = object()


class StandIn:
    def __init__(self):
        self.requests = []
        self.interfere = lambda request: None
        """May give a reply, or HANG_UP, to use in place of the service's own."""
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.service = self
        self.address = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        return {"ok": True}

    def first_reply_with(self, *replies):
        waiting = list(replies)
        self.interfere = lambda request: waiting.pop(0) if waiting else None

    def fail_after(self, count, part):
        """Answer `count` more requests whose path has `part`, and then fail all of those."""
        allowed = len(self.asked(part)) + count
        self.interfere = lambda request: (
            Reply(status=500) if part in request.path and len(self.asked(part)) > allowed else None
        )

    def recover(self):
        self.interfere = lambda request: None
        self.requests.clear()

    def asked(self, part):
        return [request for request in self.requests if part in request.path]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        document = None
        if self.headers.get("Content-Type") == "application/json":
            document, form = json.loads(form), ""
        values = parse_qs(f"{url.query}&{form}", keep_blank_values=True)
        request = Request(self.command, unquote(url.path), values, dict(self.headers), document)
        service = self.server.service
        service.requests.append(request)
        reply = service.interfere(request) or service.answer(request)
        if reply is HANG_UP:
            self.close_connection = True
            return
        body, status, headers = reply if isinstance(reply, Reply) else Reply(reply)
        headers = dict(headers)
        if not isinstance(body, bytes):
            body, headers["Content-Type"] = json.dumps(body).encode(), "application/json"
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass
