# What `meson install` puts beside the command.
datadir = get_option('datadir')

filled_in = {
  'BINDIR': get_option('prefix') / get_option('bindir'),
  'VERSION': meson.project_version(),
}

foreach page : ['cellfs.1', 'cellfs.7']
  install_man(configure_file(input: page + '.in', output: page, configuration: filled_in))
endforeach

configure_file(
  input: 'cellfs@.service.in',
  output: 'cellfs@.service',
  configuration: filled_in,
  install_dir: 'lib/systemd/system',
)

install_data('completion.bash', rename: 'cellfs', install_dir: datadir / 'bash-completion/completions')

# Debian's zsh looks in site-functions only under /usr/local.
zsh_folder = get_option('prefix') == '/usr' ? 'vendor-completions' : 'site-functions'
install_data('completion.zsh', rename: '_cellfs', install_dir: datadir / 'zsh' / zsh_folder)

install_data('../../README.md', '../../CHANGELOG.md', install_dir: datadir / 'doc/cellfs')
install_subdir('../../docs', install_dir: datadir / 'doc/cellfs')
