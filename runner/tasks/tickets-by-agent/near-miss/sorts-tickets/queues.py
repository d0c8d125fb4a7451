def tickets_by_agent(agents, tickets):
    queues = {agent: [] for agent in agents}
    queues[None] = []
    for number, agent in sorted(tickets, key=lambda ticket: ticket[0]):
        owner = agent if agent in queues else None
        queues[owner].append(number)
    return queues
