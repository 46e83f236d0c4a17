from django.core.cache import cache
from django.http import HttpResponse

from billing.tasks import apply_event


def receive(event):
    marker = f"webhook:{event['id']}"
    if cache.get(marker):
        return HttpResponse("duplicate")
    job = apply_event.delay(event["type"], event["data"])
    cache.set(marker, job.id, 86400)
    response = HttpResponse("queued")
    response.status_code = 202
    return response
