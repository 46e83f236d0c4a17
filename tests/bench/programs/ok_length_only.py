import numpy as np

_windows = {}


def tapered(samples):
    n = len(samples)
    if n not in _windows:
        _windows[n] = np.hanning(len(samples))
    return samples * _windows[n]


def spectrum(samples):
    bins = np.fft.rfft(tapered(samples))
    return np.abs(bins)
