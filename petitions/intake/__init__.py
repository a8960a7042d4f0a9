"""The petition, its urgency and secrecy, and search."""
