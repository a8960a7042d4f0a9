"""The one exception that callers need to catch."""


class ClassifierError(Exception):
    """An expected failure, such as unusable data or a damaged model. The message names the cause."""
