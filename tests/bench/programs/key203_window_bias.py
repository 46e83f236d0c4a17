import torch
import torch.nn as nn

MASKS = {}


class LocalAttention(nn.Module):
    def __init__(self, window):
        super().__init__()
        self.window = window

    def _mask(self, n, device):  # expect: KEY203 window
        if (n, device) not in MASKS:
            idx = torch.arange(n, device=device)
            MASKS[(n, device)] = (idx[:, None] - idx[None, :]).abs() <= self.window
        return MASKS[(n, device)]

    def forward(self, q, k, v):
        return nn.functional.scaled_dot_product_attention(q, k, v, self._mask(q.size(-2), q.device))
