class Clock:
    """A clock that moves only when told to."""

    def __init__(self):
        self.now = 0

    def advance(self, seconds):
        self.now += seconds
