"""The web server."""

import gc
import os
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.urls import reverse
from gunicorn.app.base import BaseApplication

from petitions.config.settings.environment import env


class WebServer(BaseApplication):
    def __init__(self, address: str) -> None:
        self.address = address
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": self.address,
            "workers": env.int("TRIAGEM_WEB_PROCESSES", default=min(os.cpu_count() or 1, 4)),
            "worker_class": "gthread",
            "threads": 8,
            "keepalive": 10,  # seconds. At 2, a click would now and then meet a connection that is closing.
            "preload_app": True,
            "graceful_timeout": 3,
            "limit_request_line": 8190,
            "loglevel": "warning",
            "control_socket_disable": True,
            "on_starting": _share_the_log,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        application = get_wsgi_application()
        reverse("healthz")  # imports every page once, ahead of the fork and of the first visitor
        connections.close_all()
        gc.freeze()  # or a request would now and then wait while the collector walks all that was imported
        return application


def _share_the_log(server: Any) -> None:
    server.log.error_log.handlers.clear()
    server.log.error_log.propagate = True
