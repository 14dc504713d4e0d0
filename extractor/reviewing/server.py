"""The review page's server: on loopback, for the holder of a random token, and for its own page."""

import asyncio
import secrets
import threading
import webbrowser
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import anyio
from aiohttp import web
from pydantic import TypeAdapter, ValidationError

from extractor.errors import ExtractorError, StoppedError
from extractor.llm.engines.loop import run_to_its_end
from extractor.options import Listener
from extractor.pipeline.project import changing
from extractor.pipeline.publish import publish
from extractor.reviewing.actions import Action
from extractor.reviewing.desk import Desk, StaleError
from extractor.tables.select import Filter
from extractor.tables.writers.pages import page_html
from extractor.workspace.folder import Workspace

HOST = "127.0.0.1"
_TEMPLATE = Path(__file__).with_name("page") / "review.html"
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",  # the address holds the token
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
}


@dataclass
class _Change:
    paper: str
    actions: list[Action]
    said: str = ""  # what it does, in words
    version: int | None = None


@dataclass
class _Table:
    id: str
    grid: int
    is_turned: bool | None = None


_CHANGE, _TABLE = TypeAdapter(_Change), TypeAdapter(_Table)


def review(
    workspace: Workspace, only: Filter | None, browser: bool, port: int, listener: Listener
) -> None:
    if not 0 <= port < 2**16:
        raise ExtractorError("--port takes a number up to 65535.")
    workspace.require()
    with changing(workspace, listener) as project:
        desk = Desk(project, publish(project).records, only)
        if not desk.left:
            nothing = "No value is in doubt. `extractor review --all` goes through them all."
            listener.say("The filter matches no paper." if only else nothing)
            return
        site = _Site(desk)
        with suppress(KeyboardInterrupt, StoppedError):
            run_to_its_end(lambda: site.serve(port, browser, listener), listener)
        listener.say(f"Values left: {sum(desk.left.values()):,}.")
        if site.problems is None:
            publish(project)


class _Site:
    def __init__(self, desk: Desk) -> None:
        self.desk, self.token = desk, secrets.token_urlsafe(24)
        self.own_hosts: list[str] = []
        self.problems: list[str] | None = None  # once the tables are written
        self.is_finished = asyncio.Event()

    async def serve(self, port: int, browser: bool, listener: Listener) -> None:
        app = web.Application(middlewares=[self._guard])
        app.router.add_get("/", self._page)
        app.router.add_get("/paper", self._paper)
        app.router.add_get("/table", self._table)
        app.router.add_get("/picture", self._picture)
        app.router.add_post("/change", self._change)
        app.router.add_post("/undo", self._undo)
        app.router.add_post("/finish", self._finish)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.5)
        await runner.setup()
        try:
            await web.TCPSite(runner, HOST, port).start()
            port = runner.addresses[0][1]
            self.own_hosts = [f"{HOST}:{port}", f"localhost:{port}"]
            address = f"http://{HOST}:{port}/?token={self.token}"
            listener.say(f"Review at {address}\nEach change is saved at once. Ctrl-C ends it.")
            if browser:
                # Not waited for, as some browsers return only when they are closed.
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
            await self.is_finished.wait()
        finally:
            with anyio.CancelScope(shield=True):
                await runner.cleanup()

    @web.middleware
    async def _guard(
        self, request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        """Any site that the browser has open can send requests here, even under its own name."""
        has_the_token = secrets.compare_digest(
            request.query.get("token", "").encode(errors="replace"), self.token.encode()
        )
        origin = request.headers.get("Origin", f"http://{request.host}")
        is_our_page = request.host in self.own_hosts and origin == f"http://{request.host}"
        if not (has_the_token and is_our_page):
            return web.Response(status=403, text="Use the address that `extractor review` printed.")
        try:
            response = await handler(request)
        except StaleError as error:
            response = web.Response(status=409, text=str(error))
        except (ExtractorError, ValidationError) as error:
            response = web.Response(status=400, text=str(error))
        except OSError as error:
            response = web.Response(status=507, text=f"Not saved: {error.strerror or error}.")
        response.headers.update(_HEADERS)
        return response

    async def _page(self, request: web.Request) -> web.Response:
        html = page_html(_TEMPLATE, {"papers": list(self.desk.left.items())})
        return web.Response(text=html, content_type="text/html")

    async def _paper(self, request: web.Request) -> web.Response:
        return web.json_response(self.desk.shown(request.query.get("id", "")))

    async def _table(self, request: web.Request) -> web.Response:
        asked = _TABLE.validate_python(dict(request.query))
        return web.json_response(self.desk.table(asked.id, asked.grid, asked.is_turned))

    async def _picture(self, request: web.Request) -> web.Response:
        asked = _TABLE.validate_python(dict(request.query))
        png = await asyncio.to_thread(self.desk.picture, asked.id, asked.grid)
        return web.Response(body=png, content_type="image/png")

    async def _change(self, request: web.Request) -> web.Response:
        change = _CHANGE.validate_json(await request.read())
        return web.json_response(
            self.desk.change(change.paper, change.actions, change.said, change.version)
        )

    async def _undo(self, request: web.Request) -> web.Response:
        return web.json_response(self.desk.undo())

    async def _finish(self, request: web.Request) -> web.Response:
        self.problems = publish(self.desk.project).problems
        self.is_finished.set()
        return web.json_response({"problems": self.problems})
