tsdb_testing = declare_dependency(
  link_with: static_library(
    'tsdb_testing',
    'rig.c',
    'model.c',
    'model_query.c',
    dependencies: [cmocka, tsdb],
  ),
  dependencies: [cmocka, sim_disk, fs],
)

foreach name : ['codec', 'distribution', 'model', 'power_cut', 'query', 'real', 'retention', 'threads']
  test(
    'tsdb ' + name,
    executable('tsdb_' + name + '_test', name + '_test.c', dependencies: tsdb_testing),
    suite: name == 'threads' ? ['threads'] : [],
    timeout: 600,
  )
endforeach
