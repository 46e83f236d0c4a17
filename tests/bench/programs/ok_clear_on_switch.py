import functools

UNITS = {"metric": (1.0, "km"), "imperial": (0.621, "mi")}
system = "metric"


@functools.cache
def distance_label(km):
    factor, suffix = UNITS[system]
    return f"{km * factor:.1f} {suffix}"


def choose(name):
    global system
    system = name
    distance_label.cache_clear()
