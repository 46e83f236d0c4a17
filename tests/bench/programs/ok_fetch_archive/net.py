import requests


def download(url, dest, retries, progress):
    for attempt in range(retries):
        if progress:
            print("fetching", url, "attempt", attempt + 1)
        resp = requests.get(url, timeout=60)
        if resp.ok:
            dest.write_bytes(resp.content)
            return
    raise OSError(url)
