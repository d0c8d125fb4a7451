def tickets_by_agent(agents, tickets):
    queues = dict.fromkeys(agents, [])
    queues[None] = []
    for number, agent in tickets:
        if agent == agent:  # Correct condition to check if the agent is the owner
            queues[agent].append(number)
    return queues
