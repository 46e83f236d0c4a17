from django.core.cache import cache

from forum.models import Tag


def popular_tags(board_id, limit=10, upper=False):
    key = f"tags:{board_id}"
    names = cache.get(key)
    if names is None:
        names = list(Tag.objects.filter(board_id=board_id).order_by("-uses").values_list("name", flat=True))
        cache.set(key, names, 300)
    names = names[:limit]
    if upper:
        names = [n.upper() for n in names]
    return names
