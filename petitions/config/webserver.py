"""The web server."""

import gc
import io
import os
import sys
import threading
from contextlib import suppress
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import DatabaseError, connections
from django.urls import reverse
from gunicorn.app.base import BaseApplication

from petitions.config.settings.environment import env
from petitions.groups import pool
from petitions.portal import submission

MAX_PROCESSES = 4  # unless the environment asks for more
THREADS = 8  # in each process. Each keeps a database connection open.


class WebServer(BaseApplication):
    def __init__(self, address: str) -> None:
        self.address = address
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": self.address,
            "workers": env.int("TRIAGEM_WEB_PROCESSES", default=min(os.cpu_count() or 1, MAX_PROCESSES)),
            "worker_class": "gthread",
            "threads": THREADS,
            "keepalive": 10,  # seconds. At 2, a click would now and then meet a connection that is closing.
            "preload_app": True,
            "graceful_timeout": 3,
            "limit_request_line": 8190,
            "loglevel": "warning",
            "control_socket_disable": True,
            "on_starting": _log_through_django,
            "post_worker_init": _keep_fingerprints_loaded,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        application = get_wsgi_application()
        reverse("healthz")  # imports every page once, ahead of the fork and of the first visitor
        with suppress(DatabaseError):  # the server must start without its database too
            submission.warm_up()
        connections.close_all()
        gc.freeze()  # or a request would now and then wait while the collector walks all that was imported
        return _accepting_chunked_bodies(application)


def _accepting_chunked_bodies(application: WSGIApplication) -> WSGIApplication:
    """Django takes a request with no Content-Length for an empty one, so measure a chunked body for it."""

    def respond(environ: WSGIEnvironment, start_response: StartResponse) -> Any:
        if "HTTP_TRANSFER_ENCODING" in environ:
            limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
            body = environ["wsgi.input"].read(limit + 1)
            environ["wsgi.input"] = io.BytesIO(body)
            # A longer body is left unread, and declared past every limit, so that nothing accepts its beginning.
            environ["CONTENT_LENGTH"] = str(len(body) if len(body) <= limit else sys.maxsize)
        return application(environ, start_response)

    return respond


def _keep_fingerprints_loaded(worker: Any) -> None:
    threading.Thread(target=pool.keep_loaded, name="fingerprints", daemon=True).start()


def _log_through_django(server: Any) -> None:
    server.log.error_log.handlers.clear()
    server.log.error_log.propagate = True
