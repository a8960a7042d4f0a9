"""One petition for each matter of an account."""
