"""The panel's web server. It answers only its own page, in this user's browser."""

import json
import secrets
import threading
import time
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

import msgspec

from xlregress.addin.panel.lifetime import Lifetime
from xlregress.addin.panel.session import ACTIONS, Request, Session
from xlregress.limits import MOST_PANEL_REQUEST_BYTES
from xlregress.render.direction import NAME, OVERRIDES
from xlregress.render.templates import TEMPLATES

_TYPES = {".css": "text/css", ".js": "text/javascript"}
_FOLDER = TEMPLATES / "addin" / "panel"
_DIRECTION = "".join(
    f'export const {name} = new RegExp({json.dumps(pattern.pattern)}, "gu");\n'
    for name, pattern in {"NAME": NAME, "OVERRIDES": OVERRIDES}.items()
)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_REFUSAL = "This is not the address of an open xlregress panel. Open the panel again."
_POLL_SECONDS = 0.1
_PROBE_SECONDS = 0.5


# Not HTTPServer, which looks up the machine's name (slow with no network) and, on Windows, lets
# another program bind the same port.
class PanelServer(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 32

    def __init__(self, session: Session, lifetime: Lifetime) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.session = session
        self.lifetime = lifetime
        self.token = secrets.token_urlsafe(32)
        self.authority = f"127.0.0.1:{self.server_address[1]}"
        self.url = f"http://{self.authority}/{self.token}/"
        self.files = {"": ("text/html", (_FOLDER / "panel.html").read_bytes())} | {
            path.name: (_TYPES[path.suffix], path.read_bytes())
            for path in _FOLDER.iterdir()
            if path.suffix in _TYPES
        }
        self.files["direction.js"] = (_TYPES[".js"], _DIRECTION.encode())

    def run(self) -> None:
        threading.Thread(target=self.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()
        try:
            self._wait()
        finally:
            # After Ctrl+C too, a write that has begun is allowed to finish.
            self.lifetime.end("closed")
            self.shutdown()
            self._wait()
            self.server_close()

    def _wait(self) -> None:
        while not self.lifetime.is_over():
            time.sleep(_POLL_SECONDS)


class _Handler(BaseHTTPRequestHandler):
    server: PanelServer
    timeout = 30
    disable_nagle_algorithm = True

    def handle(self) -> None:
        try:
            super().handle()
        except (ConnectionError, TimeoutError):  # the page was closed or reloaded
            self.close_connection = True

    def do_GET(self) -> None:
        name = self._admitted()
        if name is None:
            self._refuse(HTTPStatus.FORBIDDEN, _REFUSAL)
        elif name == "presence":
            self._keep_company()
        elif name in self.server.files:
            with self.server.lifetime.working():
                self._send(HTTPStatus.OK, *self.server.files[name])
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "The panel has no such page.")

    def do_POST(self) -> None:
        action, length = self._admitted(), self.headers.get("Content-Length", "")
        if action is None:
            self._refuse(HTTPStatus.FORBIDDEN, _REFUSAL)
        elif action not in (*ACTIONS, "close"):
            self._refuse(HTTPStatus.NOT_FOUND, "The panel has no such action.")
        elif not (length.isascii() and length.isdigit() and len(length) < 20):
            self._refuse(HTTPStatus.LENGTH_REQUIRED, "The request does not give its length.")
        elif int(length) > MOST_PANEL_REQUEST_BYTES:
            self._refuse(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
                "These choices are too large for the panel. Choose a range with fewer columns.",
            )
        else:
            with self.server.lifetime.working():
                self._act(action, self.rfile.read(int(length)))

    def log_message(self, format: str, *args: object) -> None:
        """Nothing is logged: every address holds the token."""

    def _admitted(self) -> str | None:
        """The path after the token, if the request may be answered."""
        token, slash, name = self.path.removeprefix("/").partition("/")
        own = [f"http://{self.server.authority}"]
        # Browsers name the origin of every POST, but not of a page's own GETs.
        origin = self.headers.get_all("Origin", own if self.command == "GET" else [])
        admitted = (
            secrets.compare_digest(token.encode(), self.server.token.encode())
            and self.headers.get_all("Host") == [self.server.authority]
            and origin == own
        )
        return name if admitted and slash else None

    def _act(self, action: str, body: bytes) -> None:
        if action == "close":
            self.server.lifetime.end("closed")
            self._send(HTTPStatus.OK, "application/json", b"{}")
            return
        try:
            request = msgspec.json.decode(body, type=Request)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            self._refuse(HTTPStatus.BAD_REQUEST, f"The panel cannot use these choices: {error}.")
            return
        answer = self.server.session.answer(action, request)
        self._send(HTTPStatus.OK, "application/json", msgspec.json.encode(answer))

    def _keep_company(self) -> None:
        """An event stream that lasts as long as both ends do. A write to a closed page fails."""
        lifetime = self.server.lifetime
        with lifetime.page_open():
            self._begin(HTTPStatus.OK, "text/event-stream")
            self.end_headers()
            while not lifetime.ended.wait(_PROBE_SECONDS):
                self.wfile.write(b":\n\n")
            self.wfile.write(f"data: {lifetime.ending}\n\n".encode())

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        self._send(status, "text/plain", message.encode())

    def _send(self, status: HTTPStatus, kind: str, body: bytes) -> None:
        self._begin(status, kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def _begin(self, status: HTTPStatus, kind: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        for name, value in _HEADERS.items():
            self.send_header(name, value)
