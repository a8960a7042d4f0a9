"""Reading a text's municipality, age and petitioner. The web process imports this, so it loads no model."""

from classifier.details import Details, Gazetteer, named_places, read_details
from classifier.details.ages import ADULT, ELDERLY
from classifier.details.petitioner import asks_for_secrecy

__all__ = ["ADULT", "ELDERLY", "Details", "Gazetteer", "asks_for_secrecy", "named_places", "read_details"]
