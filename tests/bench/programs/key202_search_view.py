from django.core.cache import cache
from django.http import JsonResponse

from catalog.models import Book


def search(request):  # expect: KEY202|KEY201 sort
    term = request.GET.get("q", "")
    order = request.GET.get("sort", "title")
    cache_key = f"books:{term}"
    data = cache.get(cache_key)
    if data is None:
        books = Book.objects.filter(title__icontains=term).order_by(order)
        data = list(books.values("id", "title")[:50])
        cache.set(cache_key, data, 60)
    return JsonResponse({"results": data})
