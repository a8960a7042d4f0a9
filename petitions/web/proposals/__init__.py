"""An aide's proposals, and recusal."""
