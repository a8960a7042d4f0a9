"""The database backend for Postgres. Django looks for it in `base`."""
