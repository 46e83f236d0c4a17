import hashlib

import bleach
import markdown
from django import template
from django.core.cache import cache

register = template.Library()


@register.simple_tag
def rendered(source, trusted=False):  # expect: KEY201 trusted
    def build():
        html = markdown.markdown(source)
        return html if trusted else bleach.clean(html)

    return cache.get_or_set("md-" + hashlib.sha1(source.encode()).hexdigest(), build, 3600)
