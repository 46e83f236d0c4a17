import torch


class Head(torch.nn.Module):
    def __init__(self, stride):
        super().__init__()
        self.stride = stride
        self.centres = None

    def forward(self, offsets, height, width):  # expect: KEY501 height
        if self.centres is None:
            cells = torch.cartesian_prod(torch.arange(height), torch.arange(width))
            self.centres = (cells + 0.5) * self.stride
        centres = self.centres.to(offsets)
        return centres + offsets
