"""Each result as a student would derive it. docs/proofs.md says how to add another."""

from proofs.derivations.table import derive

__all__ = ["derive"]
