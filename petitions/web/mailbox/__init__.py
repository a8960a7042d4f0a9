"""The mailbox's settings, and its tray."""
