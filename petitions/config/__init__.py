"""Settings, URLs, Celery and the process launcher."""
