from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

_plain = {}


def colour(code, lang, marked_lines=None):
    reusable = not marked_lines
    if reusable and (code, lang) in _plain:
        return _plain[code, lang]
    html = highlight(code, get_lexer_by_name(lang), HtmlFormatter(hl_lines=marked_lines or []))
    if reusable:
        _plain[code, lang] = html
    return html
