workload = declare_dependency(
  link_with: static_library(
    'workload',
    'model.c',
    'operations.c',
    'random_scan.c',
    'workload.c',
    dependencies: [cmocka, engine],
  ),
  dependencies: [cmocka, sim_disk],
)

foreach name : ['model']
  test('engine ' + name, executable(name + '_test', name + '_test.c', dependencies: workload), timeout: 600)
endforeach
