import shutil
import socket
import threading
from contextlib import ExitStack

import httpx
import pytest
import uvicorn
from fastapi.testclient import TestClient

from segue.library.library import Library
from segue.server.app import create_app
from tests.server.stock import stocked, wait_until


@pytest.fixture(scope="session")
def stock(tmp_path_factory):
    library = stocked(tmp_path_factory.mktemp("stock"))
    library.database.query("PRAGMA wal_checkpoint(TRUNCATE)")
    return library.path


@pytest.fixture
def library(stock, library_path):
    shutil.copytree(stock, library_path, ignore=shutil.ignore_patterns("*-wal", "*-shm"))
    return Library(library_path)


@pytest.fixture
def start_app():
    """Serves a library in this process, and gives `sign_in(name)`, which gives their client."""
    with ExitStack() as stack:

        def start(library):
            port = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            origin = f"http://127.0.0.1:{port.getsockname()[1]}"
            app = create_app(library)
            server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
            threading.Thread(target=server.run, args=([port.dup()],), daemon=True).start()
            stack.callback(setattr, server, "should_exit", True)
            stack.callback(app.state.service.jobs.stop)
            stack.callback(app.state.service.renewals.stop)
            wait_until(lambda: app.state.service.ready)

            def sign_in(name=None):
                client = httpx.Client(base_url=f"{origin}/api/v1", verify=False, timeout=120)
                client.origin = origin
                if name:
                    library.listeners.ensure(name)
                    label = "owner" if name == "owner" else "listener"
                    token = library.listeners.add_token(name, label)
                    client.headers["Authorization"] = f"Bearer {token}"
                return stack.enter_context(client)

            return sign_in

        yield start


@pytest.fixture
def api_of():
    """Gives ann's client of a library's routes, with no server and so no fit behind them."""

    def client(library):
        library.listeners.ensure("ann")
        login = {"Authorization": f"Bearer {library.listeners.add_token('ann')}"}
        return TestClient(create_app(library), "http://localhost/api/v1", headers=login)

    return client


@pytest.fixture
def sign_in(start_app, library):
    return start_app(library)


@pytest.fixture
def ann(sign_in):
    return sign_in("ann")
