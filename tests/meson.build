cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('unit')
endif

if get_option('fuzz')
  subdir('fuzz')
endif

if get_option('bench')
  subdir('bench')
endif
