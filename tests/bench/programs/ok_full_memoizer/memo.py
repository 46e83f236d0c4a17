def remembered(fn):
    table = {}

    def call(*args, force=False, **kwargs):
        k = args
        if kwargs:
            k += (table.__class__,) + tuple(sorted(kwargs.items()))
        if force or k not in table:
            table[k] = fn(*args, **kwargs)
        return table[k]

    return call
