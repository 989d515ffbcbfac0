"""The HTTP application."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI

from segue.library.library import Library
from segue.server import limits
from segue.server.compat import instant_mix, scrobbles
from segue.server.errors import PROBLEMS, answer_errors
from segue.server.gate import Gate
from segue.server.routes import (
    audio,
    catalog,
    events,
    imports,
    manage,
    mixes,
    player,
    playlists,
    profile,
    schedules,
    session,
    stations,
)
from segue.server.service import Service

_MODULES = (
    stations,
    events,
    player,
    catalog,
    audio,
    playlists,
    mixes,
    profile,
    imports,
    manage,
    schedules,
    session,
)


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """The gate checks tokens outside of any route, so the description is told of them here."""
        described = super().openapi()
        described["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        described["security"] = [{"token": []}]
        return described


def create_app(library: Library, hosts: Collection[str] | None = ("localhost",)) -> FastAPI:
    """`hosts` are the names that it answers to besides addresses; None allows any."""
    service = Service(library)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        library.stations.never_wait()
        service.start()
        yield
        service.stop()

    app = _App(
        title="Segue",
        version=version("segue"),
        summary="Playlists and a personal radio, learned from what plays well after what.",
        lifespan=lifespan,
        responses=PROBLEMS,
        max_body_size=limits.BODY_BYTES,
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False},
        # FastAPI's own pages load scripts from another site.
        docs_url=None,
        redoc_url=None,
    )
    app.state.service = service
    app.router.routes += [stations.SHORT_CUT, events.SHORT_CUT]
    own = [module.router for module in _MODULES]
    for router in [*own, session.health, instant_mix.router, scrobbles.router]:
        app.include_router(router)
    app.frontend("/", directory=Path(__file__).with_name("static"), fallback=None, check_dir=False)
    app.add_middleware(Gate, identify=service.identify, hosts=hosts)
    app.add_middleware(instant_mix.SingleSlash)
    answer_errors(app)
    return app
