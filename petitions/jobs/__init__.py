"""Background work: Celery queues, the file broker and heartbeats."""
