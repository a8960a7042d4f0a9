"""File storage in the database, which every worker can reach."""
