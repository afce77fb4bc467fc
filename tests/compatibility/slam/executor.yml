agent: agent.yml
robot: robot.yml
modeller: modeller.yml
