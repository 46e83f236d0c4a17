from django.core.cache import cache
from django.utils import translation

from shop.models import CategoryName


def breadcrumb(category_id):  # expect: KEY207 get_language
    key = f"crumb:{category_id}"
    text = cache.get(key)
    if text is not None:
        return text
    row = CategoryName.objects.get(category_id=category_id, language=translation.get_language())
    text = row.text.title()
    cache.set(key, text, 3600)
    return text
