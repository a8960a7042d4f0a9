"""Model versions, and the tasks that serve them."""
