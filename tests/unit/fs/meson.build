foreach name : ['generated', 'intake', 'tables', 'text']
  test(
    'fs ' + name,
    executable('fs_' + name + '_test', name + '_test.c', dependencies: [cmocka, tree_rig]),
    suite: name in ['intake', 'text'] ? [] : ['threads'],
    timeout: 300,
  )
endforeach
