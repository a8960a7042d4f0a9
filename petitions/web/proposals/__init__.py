"""An aide's proposals."""
