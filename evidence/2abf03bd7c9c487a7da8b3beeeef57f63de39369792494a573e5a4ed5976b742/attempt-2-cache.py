class Cache:
    def __init__(self, clock, ttl):
        self.clock = clock
        self.ttl = ttl
        self.entries = {}

    def get(self, key, load):
        if key in self.entries:
            stored_time, stored_value = self.entries[key]
            if self.clock.now - stored_time <= self.ttl:
                self.entries[key] = (stored_value, self.clock.now)
                return stored_value
        if key not in self.entries:
            return load()
        value, stored = self.entries[key]
        self.entries[key] = (value, self.clock.now)
        return value

class Clock:
    """A clock that moves only when told to."""

    def __init__(self):
        self.now = 0

    def advance(self, seconds):
        self.now += seconds

if __name__ == "__main__":
    clock = Clock()
    cache = Cache(clock, 10)
    cache.get('k', lambda: 'old')
    clock.advance(6)
    cache.get('k', lambda: 'unused')
    clock.advance(6)
    cache.get('k', lambda: 'new')
