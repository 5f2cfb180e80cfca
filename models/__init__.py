"""The models that ship with Rumbo, as plain data, and the command that rebuilds them."""
