from pydantic import BaseModel


class SummaryRequest(BaseModel):
    text: str
    words: int = 100
    language: str = "English"

    def fingerprint(self):  # may: KEY202
        return (self.text, self.words)
