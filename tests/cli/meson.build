test(
  'command line',
  python,
  args: files('test_command_line.py'),
  env: test_env,
  depends: perfdata_exe,
  suite: 'cli',
  timeout: 120,
)
