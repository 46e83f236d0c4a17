import functools

from django.core.cache import cache


def stored(template):
    def outer(fn):
        @functools.wraps(fn)
        def call(**kw):  # may: KEY205
            name = template.format(**kw)
            value = cache.get(name)
            if value is None:
                value = fn(**kw)
                cache.set(name, value, 60)
            return value

        return call

    return outer
