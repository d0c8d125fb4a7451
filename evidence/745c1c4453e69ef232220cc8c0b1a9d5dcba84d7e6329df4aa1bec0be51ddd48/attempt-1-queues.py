def tickets_by_agent(agents, tickets):
    queues = dict.fromkeys(agents, [])
    queues[None] = []
    for number, agent in tickets:
        if agent in queues:
            queues[agent].append(number)
        else:
            queues[agent] = [number]
    return queues
