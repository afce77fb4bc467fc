project('host', 'c')

executable('host', 'main.c', dependencies: dependency('fsmbot'))
