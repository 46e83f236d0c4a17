import httpx


class Backend:
    def __init__(self, base_url: str) -> None:
        self._base_url = base_url
        self._http: httpx.Client | None = None

    @property
    def base_url(self) -> str:
        return self._base_url

    @base_url.setter
    def base_url(self, value: str) -> None:  # expect: KEY502 _base_url
        self._base_url = value

    @property
    def http(self) -> httpx.Client:  # may: KEY502
        if self._http is None:
            self._http = httpx.Client(base_url=self._base_url)
        return self._http
