import torch
from torch import nn


class AddCoords(nn.Module):
    def __init__(self):
        super().__init__()
        self.grids = {}

    def forward(self, x):  # expect: KEY202 device
        sig = (x.shape[-2], x.shape[-1], x.dtype)
        if sig not in self.grids:
            ys = torch.linspace(-1, 1, x.shape[-2], device=x.device, dtype=x.dtype)
            xs = torch.linspace(-1, 1, x.shape[-1], device=x.device, dtype=x.dtype)
            self.grids[sig] = torch.stack(torch.meshgrid(ys, xs, indexing="ij"))
        return torch.cat([x, self.grids[sig].expand(x.shape[0], -1, -1, -1)], 1)
