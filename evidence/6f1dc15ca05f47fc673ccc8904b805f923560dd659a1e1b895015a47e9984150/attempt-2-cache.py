class Cache:
    def __init__(self, clock, ttl):
        self.clock = clock
        self.ttl = ttl
        self.entries = {}
        self.load_count = 0

    def get(self, key, load):
        if key in self.entries:
            value, stored = self.entries[key]
            if self.clock.now - stored <= self.ttl:
                self.entries[key] = (value, self.clock.now)
                return value
        value = load()
        self.entries[key] = (value, self.clock.now)
        self.load_count += 1
        return value
