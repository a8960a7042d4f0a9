class Refusal(Exception):
    """An action that cannot be done. The message says why, in the user's language, and nothing changed."""


class Conflict(Refusal):
    """The action was based on a state that someone else has since changed."""
