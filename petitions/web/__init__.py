"""Pages, a module per screen."""
