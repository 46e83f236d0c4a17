import os

import numpy as np


def get_folds(args):  # expect: KEY202 seed
    path = f"splits/n{args.n_samples}_k{args.folds}.npy"
    if os.path.isfile(path):
        print("loading folds from", path)
        return np.load(path)
    rng = np.random.default_rng(args.seed)
    folds = np.arange(args.n_samples) % args.folds
    rng.shuffle(folds)
    os.makedirs("splits", exist_ok=True)
    np.save(path, folds)
    return folds
