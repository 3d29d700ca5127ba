project(
  'perfdata',
  'c',
  version: '1.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'optimization=2', 'debug=false'],
)

cc = meson.get_compiler('c')
# The interpreter that runs Meson, which sees the system's modules even if another is on PATH.
python = import('python').find_installation()
threads_dep = dependency('threads')
zstd_dep = dependency('libzstd', version: '>= 1.4.5', required: get_option('zstd'))

add_project_arguments(
  '-D_POSIX_C_SOURCE=200809L',
  '-D_FILE_OFFSET_BITS=64',
  '-DPERFDATA_VERSION="@0@"'.format(meson.project_version()),
  zstd_dep.found() ? ['-DPD_HAVE_ZSTD=1'] : [],
  cc.get_supported_arguments(
    '-Wconversion',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
  ),
  language: 'c',
)

subdir('src')
subdir('bench')

if not meson.is_subproject()
  custom_target(
    input: ['scripts/man_page.py', 'docs/commands.md'],
    output: 'perfdata.1',
    command: [python, '@INPUT@', meson.project_version(), '@OUTPUT@'],
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
  datadir = get_option('datadir')
  install_data(
    'completion/perfdata.bash',
    rename: 'perfdata',
    install_dir: datadir / 'bash-completion/completions',
  )
  install_data('completion/_perfdata', install_dir: datadir / 'zsh/site-functions')
  install_data('LICENSE', install_dir: datadir / 'perfdata')
  foreach folder : ['corpus', 'docs', 'schemas', 'spec']
    install_subdir(folder, install_dir: datadir / 'perfdata')
  endforeach
  if zstd_dep.found()
    subdir('fuzz/mutator')
  endif
endif

tests = get_option('tests').disable_auto_if(meson.is_subproject())
cmocka_dep = dependency('cmocka', required: tests)
if cmocka_dep.found() or get_option('fuzz_engine') != ''
  subdir('fuzz')
endif
if cmocka_dep.found()
  subdir('tests')
endif
