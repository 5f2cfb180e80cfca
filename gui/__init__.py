"""The window. It holds no statistics and no SQL."""
