from django.core.cache import cache

from homes.models import Listing
from slugs import slug


def how_many(filters: dict):  # expect: KEY206 filters
    name = slug("listings", filters)
    total = cache.get(name)
    if total is None:
        total = Listing.objects.filter(**filters).count()
        cache.set(name, total, 120)
    return total
