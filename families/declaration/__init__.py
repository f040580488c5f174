"""From the keys of a family file to a checked model. docs/families.md describes the keys."""

from families.declaration.building import declare
from families.declaration.convex import convex

__all__ = ["convex", "declare"]
