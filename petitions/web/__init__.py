"""The pages: a folder for each group of screens, and beside the folders what they share."""
