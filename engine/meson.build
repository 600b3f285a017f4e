engine_sources = files(
  'base/arena.c',
  'base/buffer.c',
  'base/cancel.c',
  'base/compression.c',
  'base/error.c',
  'base/log.c',
  'base/memory.c',
  'base/metrics.c',
  'base/pattern.c',
  'batch.c',
  'condition.c',
  'delete_matching.c',
  'expiry.c',
  'io/clock.c',
  'io/directory.c',
  'io/disk.c',
  'layout.c',
  'layout_scan.c',
  'maintenance.c',
  'scan.c',
  'schema.c',
  'snapshot.c',
  'store.c',
  'table.c',
)
engine_libraries = [dependency('libpcre2-8'), glib, math, threads, xxhash, zstd]
subdir('hbase')
subdir('leased')
subdir('lsm')

engine = declare_dependency(
  link_with: static_library(
    'engine',
    engine_sources,
    include_directories: root,
    dependencies: engine_libraries,
  ),
  include_directories: root,
  dependencies: engine_libraries,
)
