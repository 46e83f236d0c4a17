import logging
import threading

from transformers import AutoModelForCausalLM

logger = logging.getLogger("zoo")


class Zoo:
    _live = {}
    _guard = threading.Lock()

    @classmethod
    def acquire(cls, name, revision="main", device="cpu"):  # expect: KEY201 revision
        handle = f"{name}@{device}"
        if handle not in cls._live:
            with cls._guard:
                if handle not in cls._live:
                    logger.info("loading %s (%s)", name, revision)
                    net = AutoModelForCausalLM.from_pretrained(name, revision=revision)
                    cls._live[handle] = net.to(device).eval()
        return cls._live[handle]
