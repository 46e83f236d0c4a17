"""The key leaves out a parameter, so the second language gets the first one's page."""

_pages = {}


def page(title: str, width: int, language: str):
    key = (title, width)
    if key not in _pages:
        _pages[key] = render(title, width, language)
    return _pages[key]


def render(title, width, language):
    return f"[{language}] {title}".center(width)
