import hashlib
from dataclasses import dataclass
from pathlib import Path

import pytesseract


@dataclass
class Reader:
    language: str = "eng"

    def text_of(self, image) -> str:  # expect: KEY203 language
        digest = hashlib.sha1(repr((image.size, image.mode)).encode() + image.tobytes()).hexdigest()
        saved = Path("/var/tmp/ocr") / f"{digest}.txt"
        if saved.exists():
            return saved.read_text()
        text = pytesseract.image_to_string(image, lang=self.language)
        saved.write_text(text)
        return text
