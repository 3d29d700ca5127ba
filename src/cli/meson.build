cli_sources += files(
  'check.c',
  'cli.c',
  'explain.c',
  'findings.c',
  'main.c',
  'messages.c',
  'output.c',
  'progress.c',
)
