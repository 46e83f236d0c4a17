import whisper

_model = None


def _load(size):  # expect: KEY501 size
    global _model
    if _model is None:
        _model = whisper.load_model(size)
    return _model


def transcribe(audio, careful=False):
    model = _load("large" if careful else "tiny")
    return model.transcribe(audio)["text"]
