import markdown
from django.core.cache import cache
from django.db import models


class Article(models.Model):
    body = models.TextField()
    modified = models.DateTimeField(auto_now=True)

    def html(self):
        name = f"article:{self.pk}:{self.modified.timestamp()}"
        html = cache.get(name)
        if html is None:
            html = markdown.markdown(self.body)
            cache.set(name, html, None)
        return html
