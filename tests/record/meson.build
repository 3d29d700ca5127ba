if can_capture
  test('capture', executable('test_capture', 'test_capture.c', dependencies: [internal_dep, cmocka_dep]))
endif

if can_capture and zstd_dep.found()
  test(
    'record',
    python,
    args: files('test_record.py'),
    env: test_env,
    depends: perfdata_exe,
    suite: ['live', 'zstd', 'heavy'],
    timeout: 180,
  )
endif
