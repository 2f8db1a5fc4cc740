"""Serve the marking page on this computer alone, to those who have a marker's link."""

import asyncio
import hmac
import json
import secrets
import signal
import webbrowser
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from markupsafe import Markup
from tornado import httpserver, netutil, web

from logitkit.errors import LogitkitError
from logitkit.grading import files
from logitkit.grading.course import storage_failures
from logitkit.grading.desk import queue
from logitkit.grading.desk.desk import Desk

STATIC = Path(__file__).with_name("static")
POLICY = "default-src 'self'; img-src data:; frame-ancestors 'none'"


class Page(web.StaticFileHandler):
    """The page itself holds nothing of the course."""

    def set_extra_headers(self, path: str) -> None:
        self.set_header("Content-Security-Policy", POLICY)
        self.set_header("Cache-Control", "no-cache")


class Api(web.RequestHandler):
    def initialize(self, desk: Desk, tokens: dict[str, str], drawing: ThreadPoolExecutor) -> None:
        self.desk, self.tokens, self.drawing = desk, tokens, drawing

    async def post(self, action: str) -> None:
        # A header, not a cookie: every program that listens on this computer would be sent that.
        sent = self.request.headers.get("Authorization", "").encode()
        known = [
            who for who, token in self.tokens.items() if hmac.compare_digest(token.encode(), sent)
        ]
        if not known:
            return self.send_error(403)
        try:
            with storage_failures():
                self.write(
                    {"result": await self._do(action, known[0], json.loads(self.request.body))}
                )
        except LogitkitError as problem:  # the page keeps its changes, and tries again
            self.set_status(503)
            self.write({"problem": str(problem)})
        except (KeyError, TypeError, ValueError):
            self.send_error(400)

    async def _do(self, action: str, marker: str, asked: dict[str, Any]) -> Any:
        desk = self.desk
        if action == "sync":
            refused = desk.apply(marker, asked["changes"])
            desk.refresh()
            return desk.state(marker, asked["since"]) | {"refused": refused}
        if action == "find":
            words = str(asked["text"]).casefold().split()
            everyone = desk.standings.items()
            exact = [handle for handle, s in everyone if [s.student.casefold()] == words]
            return exact or [
                h
                for h, s in everyone
                if all(w in f"{s.student} {s.name}".casefold() for w in words)
            ]
        standing = desk.standings[asked["student"]]
        if action == "model":
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(
                self.drawing, desk.model, asked["student"], asked["question"]
            )
        return {
            "answer": lambda: queue.answer(desk.ledger, standing, asked["seen"]),
            "notebook": lambda: queue.notebook(desk.ledger, standing),
            "name": lambda: f"{standing.name} ({standing.student})".strip(),
        }[action]()


async def serve(desk: Desk, port: int | None, launch: bool) -> None:
    """Serve until Ctrl+C. After a crash the links stay the same, so open pages carry on."""
    db, name = desk.ledger.db, desk.ledger.name
    try:
        sockets = netutil.bind_sockets(port or db.get("port", name, default=0), "127.0.0.1")
    except OSError:
        if port:
            raise LogitkitError(f"Port {port} is in use. Name another.") from None
        sockets = netutil.bind_sockets(0, "127.0.0.1")
    else:
        db.put("port", sockets[0].getsockname()[1], name)
    kept = db.get("tokens", name) or {}
    tokens = {marker: kept.get(marker) or secrets.token_urlsafe(24) for marker in desk.markers}
    db.put("tokens", kept | tokens, name)
    drawing = ThreadPoolExecutor(1)
    routes: list[Any] = [
        (r"/api/(\w+)", Api, {"desk": desk, "tokens": tokens, "drawing": drawing}),
        (r"/(.*)", Page, {"path": str(STATIC), "default_filename": "index.html"}),
    ]
    server = httpserver.HTTPServer(web.Application(routes, log_function=lambda _: None))
    server.add_sockets(sockets)
    links = {
        who: f"http://127.0.0.1:{sockets[0].getsockname()[1]}/#{tokens[who]}" for who in tokens
    }
    print(*(f"{who}: {link}" for who, link in links.items()), sep="\n")
    print("Marks are saved as they are given. Press Ctrl+C when you have finished.", flush=True)
    # Others on this computer can read a command line, so the browser gets the link from a file.
    opener = desk.course.root / "marking.html"
    if launch:
        forward = Markup('<meta http-equiv="refresh" content="0;url={}">')
        files.write(opener, forward.format(links[desk.markers[0]]))
        drawing.submit(webbrowser.open, opener.as_uri())
    stop = asyncio.Event()
    with suppress(NotImplementedError):  # on Windows, Ctrl+C cancels the wait
        asyncio.get_running_loop().add_signal_handler(signal.SIGINT, stop.set)
    try:
        await stop.wait()
    finally:
        server.stop()
        drawing.shutdown(cancel_futures=True)
        opener.unlink(missing_ok=True)
        desk.ledger.db.put("tokens", None, name)
