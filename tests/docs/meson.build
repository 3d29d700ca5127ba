if zstd_dep.found()
  test(
    'manual',
    python,
    args: files('test_manual.py'),
    env: test_env,
    depends: [perfdata_exe, libperfdata.get_shared_lib()],
    suite: ['docs', 'zstd'],
    timeout: 120,
  )
endif
