from results import ToolResults


class WebSearch:
    name = "web_search"

    def __init__(self, backend):
        self.backend = backend
        self.results = ToolResults()

    async def __call__(self, query: str, site: str | None = None) -> str:  # expect: KEY201 site
        hit, text = self.results.check(self.name, query)
        if hit:
            return text
        full = f"site:{site} {query}" if site else query
        pages = await self.backend.search(full)
        text = "\n".join(f"{p.title}: {p.snippet}" for p in pages)
        self.results.keep(self.name, query, text)
        return text
