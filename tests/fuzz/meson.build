# One line a target: NAME.c, and what it links. Files in seeds/NAME/ start its corpus.
fuzz_targets = {
  'hbase_reply': [engine],
  'log': [sim_disk],
  'manifest': [engine],
  'name': [fs],
  'sstable': [sim_disk],
  'chart': [fs],
  'quote': [engine],
  'series_input': [tree_rig],
  'series_stored': [tsdb],
  'series_view': [tree_rig],
  'table_input': [tree_rig],
  'table_view': [tree_rig],
}

fuzzers = []
foreach name, libraries : fuzz_targets
  fuzzers += executable(
    'fuzz_' + name,
    name + '.c',
    dependencies: libraries,
    link_args: '-fsanitize=fuzzer',
  )
endforeach
alias_target('fuzzers', fuzzers)
