from prometheus_client import Counter

_metrics = {}


def counter(name, description=""):
    """Prometheus refuses a second registration, so the first one stands."""
    if name not in _metrics:
        _metrics[name] = Counter(name, description)
    return _metrics[name]


def count_login():
    logins = counter("logins_total", "Successful logins")
    logins.inc()
