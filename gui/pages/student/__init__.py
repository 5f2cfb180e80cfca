"""One student: their page, and what staff can do from it."""
