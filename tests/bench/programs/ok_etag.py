import requests


class Feed:
    def __init__(self):
        self.copies = {}

    def get(self, url, user_agent="reader/1"):
        headers = {"User-Agent": user_agent}
        old = self.copies.get(url)
        if old:
            headers["If-None-Match"] = old[0]
        resp = requests.get(url, headers=headers, timeout=15)
        if old and resp.status_code == 304:
            return old[1]
        self.copies[url] = (resp.headers.get("ETag", ""), resp.text)
        return resp.text
