if zstd_dep.found()
  test(
    'public samples',
    python,
    args: files('test_samples.py'),
    env: test_env,
    depends: perfdata_exe,
    suite: ['samples', 'zstd'],
    timeout: 120,
  )
  test(
    'fresh recordings',
    python,
    args: files('test_recordings.py'),
    env: test_env,
    depends: [perfdata_exe, bench_tools],
    suite: ['live', 'zstd', 'heavy'],
    timeout: 180,
  )
endif
