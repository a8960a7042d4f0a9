"""An office in one file: every table, and so every attachment and model, in a form that both databases read."""
