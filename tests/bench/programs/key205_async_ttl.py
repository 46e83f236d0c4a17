import time
from functools import wraps


def keep_for(seconds):
    def decorate(fn):
        held = {}

        @wraps(fn)
        async def inner(*args, **kwargs):  # expect: KEY205 kwargs
            k = repr(args)
            now = time.monotonic()
            if k in held and now < held[k][0]:
                return held[k][1]
            value = await fn(*args, **kwargs)
            held[k] = (now + seconds, value)
            return value

        return inner

    return decorate
