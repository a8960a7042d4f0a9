"""The text and previews of attached files. It runs in a child process, so nothing here imports models."""
