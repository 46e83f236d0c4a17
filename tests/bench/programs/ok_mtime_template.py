import os

import jinja2

_loaded = {}


def render(path, **values):
    st = os.stat(path)
    stamp = (st.st_mtime_ns, st.st_size)
    entry = _loaded.get(path)
    if entry is None or entry[0] != stamp:
        with open(path) as f:
            entry = _loaded[path] = (stamp, jinja2.Template(f.read()))
    return entry[1].render(**values)
