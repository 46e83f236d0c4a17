import logging

log = logging.getLogger("triage")


class Triage:
    def __init__(self, llm):
        self.llm = llm
        self.labels = {}

    async def classify(self, ticket: str) -> str:  # expect: KEY206 ticket
        short = ticket[:200]
        if short in self.labels:
            log.debug("seen before")
            return self.labels[short]
        label = (await self.llm.ainvoke("Which team handles this?\n" + ticket)).content
        self.labels[short] = label
        return label
