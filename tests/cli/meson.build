test(
  'command line',
  python,
  args: files('test_command_line.py'),
  env: test_env,
  depends: perfdata_exe,
  suite: 'cli',
  timeout: 120,
)

numbers = executable(
  'test_numbers',
  'test_numbers.c',
  '../../src/cli/output.c',
  '../../src/cli/messages.c',
  '../../src/cli/cli.c',
  dependencies: [internal_dep, cmocka_dep],
)
test('numbers', numbers, suite: 'cli')
