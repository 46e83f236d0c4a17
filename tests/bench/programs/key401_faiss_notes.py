import os
import pickle

from embedding import embed_all


def open_index(notes_file):  # expect: KEY401
    sidecar = notes_file + ".index"
    if os.path.exists(sidecar):
        with open(sidecar, "rb") as fh:
            return pickle.load(fh)
    with open(notes_file) as fh:
        paragraphs = fh.read().split("\n\n")
    index = list(zip(paragraphs, embed_all(paragraphs)))
    with open(sidecar, "wb") as fh:
        pickle.dump(index, fh)
    return index
