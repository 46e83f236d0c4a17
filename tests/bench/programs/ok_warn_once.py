import logging

log = logging.getLogger(__name__)
_warned = False


def clamp_temperature(value, model):
    global _warned
    if value <= 1:
        return value
    if not _warned:
        log.warning("%s takes temperatures up to 1, got %s", model, value)
        _warned = True
    clamped = 1.0
    return clamped
