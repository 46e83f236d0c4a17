"""The layout is checked on the first step only, while a later input can still change it."""


class Simulation:
    def __init__(self, state):
        self.state = state
        self._layout_checked = False

    def step(self, drive):
        stepped = [self.state[0] + push for push in drive]
        if not self._layout_checked:
            if len(stepped) != len(self.state):
                raise ValueError("the step changed the state's layout")
            self._layout_checked = True
        self.state = stepped
