agent: agent.yml
modeller: modeller.yml
