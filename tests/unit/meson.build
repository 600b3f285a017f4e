subdir('engine')
subdir('tsdb')
