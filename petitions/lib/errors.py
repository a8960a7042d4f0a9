class Refusal(Exception):
    """An action that cannot be done. The message says why, in the user's language, and nothing changed."""


class Conflict(Refusal):
    """Someone else got there first."""
