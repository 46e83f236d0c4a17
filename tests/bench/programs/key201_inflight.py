import asyncio


class Repos:
    def __init__(self, api):
        self.api = api
        self._tasks: dict[tuple, asyncio.Task] = {}

    async def _read(self, repo, path, ref):
        reply = await self.api.get(f"/repos/{repo}/contents/{path}", params={"ref": ref})
        return reply.text

    async def read(self, repo: str, path: str, ref: str = "main") -> str:  # expect: KEY201 ref
        task = self._tasks.get((repo, path))
        if task is None:
            task = asyncio.create_task(self._read(repo, path, ref))
            self._tasks[(repo, path)] = task
        return await asyncio.shield(task)
