import os

import edge_tts

from naming import clip_path


async def speak(text, voice="en-GB-Sonia", rate="+0%"):  # expect: KEY201 rate
    out = clip_path(voice, text)
    if not os.path.exists(out):
        job = edge_tts.Communicate(text, voice, rate=rate)
        await job.save(out)
    return out
