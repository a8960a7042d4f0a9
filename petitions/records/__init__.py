"""The petition itself: its row, its states, who may read it, its history and search."""
