def tickets_by_agent(agents, tickets):
    queues = {agent: [] for agent in agents}
    queues[None] = []
    for number, agent in tickets:
        if agent in queues:
            queues[agent].append(number)
    return queues
