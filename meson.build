project(
  'cellfs',
  'c',
  version: '0.1.0',
  meson_version: '>=1.0',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DCELLFS_VERSION="@0@"'.format(meson.project_version()),
  '-Wformat=2',
  '-Wmissing-prototypes',
  '-Wpointer-arith',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wundef',
  '-Wvla',
  '-Wwrite-strings',
  language: 'c',
)
if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

root = include_directories('.')
glib = dependency('glib-2.0', include_type: 'system')
math = cc.find_library('m')
threads = dependency('threads')
xxhash = dependency('libxxhash')
zstd = dependency('libzstd')

subdir('engine')
subdir('tsdb')
subdir('fs')
subdir('mountctl')

# Defined here so that it lands at the top of the build folder.
cellfs = executable('cellfs', mountctl_sources, dependencies: mountctl_dependencies, install: true)

subdir('tests')
