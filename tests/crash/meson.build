allocator_wraps = ['-Wl,--wrap=malloc', '-Wl,--wrap=calloc', '-Wl,--wrap=reallocarray']

foreach name : ['allocation', 'damage', 'fault', 'power_cut']
  program = executable(
    name + '_test',
    name + '_test.c',
    dependencies: engine_testing,
    link_args: name == 'allocation' ? allocator_wraps : [],
  )
  test('crash ' + name, program, timeout: 600)
endforeach
