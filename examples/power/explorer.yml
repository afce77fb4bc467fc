# The explorer of ../agents, looking after itself. PowerManagement.json is found beside this file
# here, and among the installed files anywhere else.
behavior: PowerManagement
settings:
  life: ../agents/explorer.yml
  lowBattery: 0.25
