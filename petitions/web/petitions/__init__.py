"""Finding a petition, reading it and acting on it."""
