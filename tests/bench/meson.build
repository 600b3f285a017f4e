executable('null_fs', 'cell/null_fs.c', include_directories: root, dependencies: dependency('fuse3'))

executable(
  'bench',
  'main.c',
  'cell/rows.c',
  'harness/basics.c',
  'harness/files.c',
  'harness/mount.c',
  'harness/process.c',
  'harness/report.c',
  'series/cellfs.c',
  'series/dataset.c',
  'series/influx.c',
  'series/query.c',
  'series/rows.c',
  'series/server.c',
  'series/victoria.c',
  'tables/cells.c',
  'tables/csv.c',
  'tables/rocks.c',
  'tables/rows.c',
  dependencies: [engine, dependency('libcurl'), dependency('rocksdb'), dependency('yajl')],
)
