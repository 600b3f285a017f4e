sim_disk = declare_dependency(
  link_with: static_library(
    'sim_disk',
    'crash/sim_crash.c',
    'crash/sim_disk.c',
    dependencies: engine,
  ),
  dependencies: engine,
)

tree_rig = declare_dependency(
  link_with: static_library('tree_rig', 'unit/fs/tree_rig.c', dependencies: fs),
  dependencies: [fs, sim_disk],
)

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('unit')
  subdir('crash')
  subdir('hbase')
endif

if get_option('fuzz')
  subdir('fuzz')
endif

if get_option('bench')
  subdir('bench')
endif
