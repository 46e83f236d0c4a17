import json
import logging

log = logging.getLogger(__name__)


class Executor:
    def __init__(self, lookups):
        self.lookups = lookups
        self.answered = {}

    async def run(self, call):  # expect: KEY202 name
        marker = json.dumps(call.arguments, sort_keys=True)
        if marker in self.answered:
            log.debug("repeat of %s", marker)
            return self.answered[marker]
        output = await self.lookups[call.name](**call.arguments)
        self.answered[marker] = output
        return output
