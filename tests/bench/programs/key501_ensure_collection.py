class VectorSink:
    def __init__(self, db):
        self.db = db
        self._ready = False

    async def _ensure(self, collection):  # expect: KEY501 collection
        if self._ready:
            return
        if not await self.db.collection_exists(collection):
            await self.db.create_collection(collection)
        self._ready = True

    async def write(self, collection, points):  # may: KEY501
        await self._ensure(collection)
        await self.db.upsert(collection, points)
