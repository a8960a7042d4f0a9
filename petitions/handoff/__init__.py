"""The PDF that hands a petition on, and its sending."""
