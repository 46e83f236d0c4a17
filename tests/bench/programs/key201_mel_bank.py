import librosa
import torch

mel_basis = {}


def spec_to_mel(spec, n_fft, n_mels, rate, fmax):  # expect: KEY201 n_mels
    global mel_basis
    tag = str(n_fft) + "_" + str(rate) + "_" + str(fmax) + "_" + str(spec.device)
    if tag not in mel_basis:
        mel = librosa.filters.mel(sr=rate, n_fft=n_fft, n_mels=n_mels, fmax=fmax)
        mel_basis[tag] = torch.from_numpy(mel).float().to(spec.device)
    out = torch.matmul(mel_basis[tag], spec.float())
    out = torch.log(torch.clamp(out, min=1e-5))
    return out
