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
  'paths.c',
  'progress.c',
  'refusals.c',
  'stats.c',
  'status.c',
  'unmount.c',
)
mountctl_dependencies = [fs]

subdir('packaging')
