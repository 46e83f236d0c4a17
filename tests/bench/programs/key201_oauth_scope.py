import threading
import time

import requests


class TokenBroker:
    def __init__(self, url):
        self._url = url
        self._lock = threading.Lock()
        self._issued = {}

    def bearer(self, audience, scopes):  # expect: KEY201 scopes
        with self._lock:
            token, expires = self._issued.get(audience, (None, 0))
            if expires - 30 > time.time():
                return token
            form = {"audience": audience, "scope": " ".join(scopes)}
            grant = requests.post(self._url, data=form, timeout=10).json()
            self._issued[audience] = (grant["access_token"], time.time() + grant["expires_in"])
            return grant["access_token"]
