def tickets_by_agent(agents, tickets):
    queues = dict.fromkeys(agents, [])
    queues[None] = []
    for number, agent in tickets:
        owner = agent if agent in queues else None
        queues[owner].append(number)
    return queues
