import requests
from django.core.cache import cache


class Tracker:
    def __init__(self, site):
        self.site = site.rstrip("/")

    def _get(self, path):
        return requests.get(self.site + path, timeout=20).json()

    def fields(self, project):  # expect: KEY203 site
        key = f"tracker-fields-{project}"
        fields = cache.get(key)
        if fields is None:
            fields = self._get(f"/rest/project/{project}/fields")
            cache.set(key, fields, 900)
        return fields
