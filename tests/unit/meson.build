subdir('engine')
subdir('fs')
subdir('tsdb')
