library_arguments += '-DFSB_OBSERVED'
