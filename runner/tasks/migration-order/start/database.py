class Database:
    def __init__(self, applied, broken=None):
        self.applied = applied
        self.broken = broken
        self.log = []

    def run(self, name):
        if name == self.broken:
            raise RuntimeError(name)
        self.log.append(name)
