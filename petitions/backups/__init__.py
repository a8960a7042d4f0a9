"""Backup and restore: every table, attachments and models included, in one file that both databases read."""
