"""Answers to the citizen: the public status page, and the templates of messages."""
