from typing import Any

from django.db.backends.postgresql import base
from psycopg.pq import TransactionStatus


class DatabaseWrapper(base.DatabaseWrapper):
    def init_connection_state(self) -> None:
        super().init_connection_state()
        # Postgres would compile queries, and start helper processes for them, that take milliseconds without.
        self.connection.execute("SET jit = off; SET parallel_setup_cost = 10000")
        # A pooler such as PgBouncer greets its clients with a made-up process id.
        [server_pid] = self.connection.execute("SELECT pg_backend_pid()").fetchone()
        self.behind_pooler = server_pid != self.connection.info.backend_pid

    def chunked_cursor(self) -> Any:
        """Behind a pooler only a transaction stays on one server connection, as a server-side cursor must."""
        self.ensure_connection()
        if self.behind_pooler and self.connection.info.transaction_status == TransactionStatus.IDLE:
            return self.cursor()
        return super().chunked_cursor()
