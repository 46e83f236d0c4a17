from django.utils.translation import get_language


def localised(*parts):
    return ":".join(map(str, (get_language(), *parts)))
