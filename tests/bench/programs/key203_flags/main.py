from base import Service


class Flags(Service):
    def __init__(self, db, workspace_id):
        self.db = db
        self.workspace_id = workspace_id

    async def enabled(self, flag: str) -> bool:  # expect: KEY203 workspace_id
        state = await self.peek(f"flag:{flag}")
        if state is not None:
            return state
        state = bool(await self.db.fetchval(
            "select enabled from flags where workspace = $1 and name = $2", self.workspace_id, flag
        ))
        await self.stash(f"flag:{flag}", state)
        return state
