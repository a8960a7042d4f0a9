"""A fictional office to try the product on. Its people, places and petitions are model-written."""
