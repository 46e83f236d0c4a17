from storage import answers, sha


class Assistant:
    def __init__(self, client, model, instructions):
        self.client = client
        self.model = model
        self.instructions = instructions

    def ask(self, question):  # expect: KEY203 instructions
        k = sha(self.model, question)
        if k in answers:
            return answers[k]
        msg = self.client.messages.create(
            model=self.model, system=self.instructions, max_tokens=800,
            messages=[{"role": "user", "content": question}],
        )
        answers[k] = msg.content[0].text
        return answers[k]
