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
