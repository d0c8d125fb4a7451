class Bus:
    def __init__(self):
        self.topics = defaultdict(list)
        self.subscriptions = defaultdict(list)

    def subscribe(self, topic, listener):
        if listener not in self.topics[topic]:
            self.topics[topic].append(listener)
            self.subscriptions[listener].append(topic)

    def unsubscribe(self, topic, listener):
        if listener in self.topics[topic]:
            self.subscriptions[listener].remove(topic)
            self.topics[topic].remove(listener)

    def emit(self, topic, event):
        called = 0
        for listener in self.topics[topic]:
            listener(event)
            called += 1
        if len(self.subscriptions[listener]) > 0:
            for topic in self.subscriptions[listener]:
                self.unsubscribe(topic, listener)
        return called


class once:
    def __init__(self, bus):
        self.bus = bus

    def __call__(self, event):
        self.bus.once(event)


class listeners:
    def __init__(self, bus):
        self.bus = bus

    def __call__(self, event):
        self.bus.emit(event)


# Example usage:
bus = Bus()
log = []
once(bus, 't', log.append)
bus.subscribe('t', log.append)
(bus.emit('t', 5), log)

# Example usage with unsubscribed listener:
bus = Bus()
log = []
bus.subscribe('t', log.append)
(bus.emit('t', 1), log)
