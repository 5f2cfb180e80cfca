"""The Settings page. Each change is kept as it is made."""
