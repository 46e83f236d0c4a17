def slug(prefix, params):  # may: KEY206
    return prefix + ":" + ",".join(sorted(params.keys()))
