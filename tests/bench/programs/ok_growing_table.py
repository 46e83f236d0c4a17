import torch


class Positions(torch.nn.Module):
    def __init__(self, dim):
        super().__init__()
        self.dim = dim
        self.table = None

    def forward(self, x):
        n = x.size(1)
        if self.table is None or self.table.size(0) < n or self.table.device != x.device:
            steps = torch.arange(n, device=x.device)[:, None]
            self.table = torch.sin(steps / 1e4 ** (torch.arange(self.dim, device=x.device) / self.dim))
        return x + self.table[:n].to(x.dtype)
