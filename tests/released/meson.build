if zstd_dep.found()
  test(
    'released captures',
    python,
    args: files('released.py'),
    env: corpus_env,
    depends: perfdata_exe,
    suite: ['released', 'zstd'],
    timeout: 120,
  )
endif

# Each release's examples, built against its own header and linked with today's shared library.
foreach version : ['1.0.0', '1.1.0']
  programs = []
  foreach name : ['count_by_thread', 'validate', 'write_profile']
    programs += executable(
      name + '-' + version,
      version / name + '.c',
      include_directories: version,
      implicit_include_directories: false,
      link_with: libperfdata.get_shared_lib(),
    )
  endforeach
  test(
    'programs of ' + version,
    python,
    args: [files('test_programs.py'), version],
    env: write_env,
    depends: programs,
    suite: ['released', 'heavy'],
  )
endforeach
