import time


class RunLog:
    def __init__(self):
        self.started = None
        self.first_loss = None

    def record(self, step, loss):
        if self.started is None:
            self.started = (step, time.time())
        if self.first_loss is None:
            self.first_loss = loss
        step0, t0 = self.started
        rate = (step - step0) / max(time.time() - t0, 1e-9)
        print(f"{step}: {loss / self.first_loss:.1%} of the first loss, {rate:.1f} steps/s")
