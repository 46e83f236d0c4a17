import time

import requests

_last = {"at": 0.0, "data": None}


def headlines(topic):  # expect: KEY501|KEY201 topic
    if _last["data"] is not None and time.time() - _last["at"] < 300:
        return _last["data"]
    resp = requests.get("https://news.example/top", params={"topic": topic}, timeout=8)
    resp.raise_for_status()
    _last["data"] = resp.json()["articles"]
    _last["at"] = time.time()
    return _last["data"]
