"""Attachments: adding, previews and downloads."""
