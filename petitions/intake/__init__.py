"""Registering and correcting petitions, and their attachments."""
