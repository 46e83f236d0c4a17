from django.core.cache import caches


def remember(name, produce, seconds=120):
    value = caches["default"].get(name)
    if value is None:
        value = produce()
        caches["default"].set(name, value, seconds)
    return value
