class Conversations:
    def __init__(self, llm):
        self.llm = llm
        self.threads = {}

    def open(self, thread_id, first_message):
        if thread_id not in self.threads:
            self.threads[thread_id] = {"title": first_message[:40], "turns": []}
        return self.threads[thread_id]

    def say(self, thread_id, message):
        turns = self.open(thread_id, message)["turns"]
        turns.append(("user", message))
        turns.append(("assistant", self.llm(turns)))
        return turns[-1][1]
