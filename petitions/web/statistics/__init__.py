"""The statistics pages and their export."""
