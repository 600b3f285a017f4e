engine_testing = declare_dependency(
  link_with: static_library(
    'engine_testing',
    'fixture.c',
    'model.c',
    'operations.c',
    'random_scan.c',
    'workload.c',
    dependencies: [cmocka, engine],
  ),
  dependencies: [cmocka, sim_disk],
)

foreach name : ['condition', 'cost', 'leased', 'model', 'regions', 'store', 'threads', 'versions']
  test(
    'engine ' + name,
    executable(name + '_test', name + '_test.c', dependencies: engine_testing),
    suite: name in ['model', 'threads'] ? ['threads'] : [],
    timeout: 600,
  )
endforeach
