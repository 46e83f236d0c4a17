from django.core.cache import cache
from django.utils.translation import gettext as _

from scoping import localised


def footer(year):
    name = localised("footer", year)
    text = cache.get(name)
    if text is None:
        text = _("All rights reserved, %(year)s") % {"year": year}
        cache.set(name, text)
    return text
