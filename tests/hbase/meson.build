test('hbase codec', executable('hbase_codec_test', 'codec_test.c', dependencies: [cmocka, engine]))

# These need the server, so tests/hbase/test runs them.
foreach name : ['differential', 'series', 'tables']
  executable(
    'hbase_' + name + '_test',
    name + '_test.c',
    'stores.c',
    dependencies: name == 'series' ? tsdb_testing : engine_testing,
  )
endforeach
