class Bus:
    def __init__(self):
        self.topics = defaultdict(list)
        self.subscriptions = defaultdict(list)  # to store subscriptions for unmapped topics
        self.unsubscriptions = defaultdict(list)  # to store unsubscriptions for subscribed topics

    def subscribe(self, topic, listener):
        if listener not in self.topics[topic]:
            self.topics[topic].append(listener)
            self.subscriptions[topic].append(listener)
        else:
            raise ValueError(f"Listener {listener} for topic {topic} is already subscribed")

    def unsubscribe(self, topic, listener):
        if listener in self.topics[topic]:
            if listener not in self.subscriptions[topic]:
                self.unsubscriptions[topic].append(listener)
            else:
                raise ValueError(f"Listener {listener} for topic {topic} is not subscribed")

    def emit(self, topic, event):
        called = 0
        for listener in self.topics[topic]:
            listener(event)
            called += 1
        return called

    def subscribe_unsubscribe(self, topic):
        if topic not in self.subscriptions[topic]:
            raise ValueError(f"Topic {topic} is not subscribed")
        if topic not in self.unsubscriptions[topic]:
            raise ValueError(f"Topic {topic} is not unsubscribed")
        if topic in self.subscriptions[topic]:
            self.unsubscriptions[topic].clear()
            self.subscriptions[topic].clear()
        else:
            raise ValueError(f"Topic {topic} is not subscribed")

    def subscribe_unsubscribe_all(self, topic):
        if topic not in self.subscriptions[topic]:
            raise ValueError(f"Topic {topic} is not subscribed")
        for listener in self.subscriptions[topic]:
            self.unsubscribe(topic, listener)
            self.unsubscribe(topic, listener)
            self.subscriptions[topic].remove(listener)
            self.unsubscriptions[topic].append(listener)
