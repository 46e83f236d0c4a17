"""Makes text from a user's files safe to show on a terminal."""


def printable(text: str) -> str:
    """With control characters spelled out, so that none can move the cursor, recolour or reorder the output."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in text)
