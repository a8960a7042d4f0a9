"""Cutting a text into passages, and noticing that they raise several matters. It loads no model."""

from classifier.matter.passages import passages
from classifier.parts import find_parts

__all__ = ["find_parts", "passages"]
