"""Finding urgent and secret petitions, and alerting people."""
