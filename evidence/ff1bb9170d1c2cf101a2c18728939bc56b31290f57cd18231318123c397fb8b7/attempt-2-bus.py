from collections import defaultdict

class Bus:
    def __init__(self):
        self.topics = defaultdict(list)

    def subscribe(self, topic, listener):
        if listener not in self.topics[topic]:
            self.topics[topic].append(listener)

    def unsubscribe(self, topic, listener):
        if listener in self.topics[topic]:
            self.topics[topic].remove(listener)

    def emit(self, topic, event):
        called = 0
        for listener in self.topics[topic]:
            listener(event)
            called += 1
        return called
