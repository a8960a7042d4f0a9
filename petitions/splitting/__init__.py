"""Making a petition of each matter in one that raises several."""
