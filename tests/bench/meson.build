if bench_tools.length() > 0
  test(
    'benchmark harness',
    python,
    args: files('test_bench.py'),
    env: test_env,
    depends: [perfdata_exe, bench_tools],
    suite: ['bench', 'zstd', 'heavy'],
    timeout: 120,
  )
endif
