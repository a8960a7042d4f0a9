from petitions.tables.dates import month_first_example, parse_date

__all__ = ["month_first_example", "parse_date"]
