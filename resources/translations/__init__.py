"""One gettext catalogue a language. `python -m resources.translations` brings them up to date and compiles them."""
