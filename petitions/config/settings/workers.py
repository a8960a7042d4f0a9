"""Celery, and the log that all processes write."""

import ssl

from petitions.config.paths import PACKAGE
from petitions.config.settings.environment import HOME, env, server_url

QUEUE_FOLDER = HOME / "queues"

if _redis := server_url("CELERY_BROKER_URL", "redis", "rediss"):
    CELERY_BROKER_URL = CELERY_RESULT_BACKEND = _redis
    if _redis.startswith("rediss:"):  # without this, kombu accepts any certificate and the backend does not start
        CELERY_BROKER_USE_SSL = CELERY_REDIS_BACKEND_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
    # A page must not hang on a Redis that is down: periodic jobs make up for whatever was not sent.
    CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0, "socket_connect_timeout": 1, "socket_timeout": 5}
    CELERY_RESULT_BACKEND_TRANSPORT_OPTIONS = {"retry_policy": {"max_retries": 1, "interval_start": 0}}
    CELERY_REDIS_SOCKET_CONNECT_TIMEOUT = 1
    CELERY_REDIS_SOCKET_TIMEOUT = 5
else:
    CELERY_BROKER_URL = "folders://localhost"
    CELERY_RESULT_BACKEND = "petitions.jobs.file_broker:Results"

# Every module that declares a task. Importing them all to find out would load the pages into each worker.
CELERY_IMPORTS = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if b"\n@job(" in path.read_bytes()
]
CELERY_BROKER_CONNECTION_MAX_RETRIES = None  # workers wait for Redis to come back
CELERY_TASK_IGNORE_RESULT = True
CELERY_RESULT_EXPIRES = 60
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "line": {
            "class": "logging.Formatter"
            if env.bool("TRIAGEM_LOG_DETAILS", default=False)
            else "petitions.config.logs.RedactingFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    # Without Django's own handlers, which would mail whole requests.
    "loggers": {"django": {"handlers": [], "level": "WARNING"}},
}
