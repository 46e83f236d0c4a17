import os
import pickle

from datasets import load_dataset
from transformers import AutoTokenizer


class Features:
    def __init__(self, task, split, tokenizer_name, max_len=128):  # expect: KEY201|KEY203 max_len
        fn = os.path.join("features", "{}_{}_{}.pkl".format(task, split, tokenizer_name))
        if os.path.exists(fn):
            with open(fn, "rb") as f:
                self.rows = pickle.load(f)
        else:
            tok = AutoTokenizer.from_pretrained(tokenizer_name)
            self.rows = []
            for ex in load_dataset("glue", task, split=split):
                self.rows.append(tok(ex["sentence"], truncation=True, max_length=max_len))
            with open(fn, "wb") as f:
                pickle.dump(self.rows, f)
