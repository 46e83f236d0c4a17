import torch


class Momentum:
    def __init__(self, params, lr):
        self.params, self.lr = list(params), lr
        self.velocity = {}

    @torch.no_grad()
    def step(self, beta=0.9):
        for i, p in enumerate(self.params):
            if i not in self.velocity:
                self.velocity[i] = p.grad.clone()
            else:
                self.velocity[i].mul_(beta).add_(p.grad)
            p.sub_(self.velocity[i], alpha=self.lr)
