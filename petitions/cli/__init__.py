"""The commands of `triagem manage`."""
