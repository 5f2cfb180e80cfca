"""The encrypted workspace."""
