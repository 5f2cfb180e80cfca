def is_known_header(text: str) -> bool:
    return False
