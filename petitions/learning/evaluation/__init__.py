"""How good a model is: on held-out petitions, beside the live one, and in daily use."""
