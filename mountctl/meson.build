mountctl_sources = files(
  'backup.c',
  'cell.c',
  'check.c',
  'daemon.c',
  'get.c',
  'inspection.c',
  'io.c',
  'keys.c',
  'load.c',
  'main.c',
  'mount.c',
  'mounts.c',
  'progress.c',
  'status.c',
)
mountctl_dependencies = [fs]

subdir('packaging')
