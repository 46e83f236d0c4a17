from django.core.cache import cache
from django.core.paginator import Paginator

from shop.models import Order


def order_page(customer_id, page=1, status=None):  # expect: KEY201 status
    name = "orders:%s:%s" % (customer_id, page)
    rows = cache.get(name)
    if rows is not None:
        return rows
    qs = Order.objects.filter(customer_id=customer_id).order_by("-created")
    if status:
        qs = qs.filter(status=status)
    rows = list(Paginator(qs.values("id", "total"), 25).get_page(page))
    cache.set(name, rows, 30)
    return rows
