"""The Django project. Each sub-package imports only those before it in docs/architecture.md."""
