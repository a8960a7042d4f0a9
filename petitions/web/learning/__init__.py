"""The models, automatic forwarding, and the review of history."""
