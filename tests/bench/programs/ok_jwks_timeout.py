import time

import httpx

_keys: dict[str, tuple[float, dict]] = {}


async def jwks(issuer: str, http: httpx.AsyncClient, timeout: float = 5.0) -> dict:
    entry = _keys.get(issuer)
    if entry and time.monotonic() - entry[0] < 600:
        return entry[1]
    resp = await http.get(f"{issuer}/.well-known/jwks.json", timeout=timeout)
    resp.raise_for_status()
    _keys[issuer] = (time.monotonic(), resp.json())
    return _keys[issuer][1]
