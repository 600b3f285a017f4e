engine_sources += files(
  'collect.c',
  'control.c',
  'lease.c',
  'rows.c',
  'snapshot.c',
  'table.c',
)
