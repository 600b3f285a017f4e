mountctl_sources = files(
  'cell.c',
  'daemon.c',
  'get.c',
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
