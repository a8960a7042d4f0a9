"""Finding the matter: the passages that tell the facts, among letterheads, forms, quoted headers and chatter."""
