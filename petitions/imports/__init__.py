"""From a table to petitions: columns, dates and labels are recognised, and rows are loaded in chunks."""
