"""The home page, its alerts, and each person's language and theme."""
