def once(bus, topic, listener):
    def wrapper(event):
        bus.unsubscribe(topic, wrapper)
        listener(event)

    bus.subscribe(topic, wrapper)
