# power.snapshot was taken of this behaviour after 4 s. Neither may change, nor the files it uses.
behavior: PowerManagement
settings: {life: life.xml}
