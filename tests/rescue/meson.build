rescue_env = write_env
rescue_env.prepend('PYTHONPATH', meson.project_source_root() / 'tests/write')

rescue_suites = {'causes': ['rescue'], 'stack_copies': ['rescue']}
if zstd_dep.found()
  rescue_suites += {'frames': ['rescue', 'zstd'], 'recordings': ['rescue', 'zstd', 'live', 'heavy', 'long']}
endif
foreach name, suites : rescue_suites
  test(
    'rescue-' + name,
    python,
    args: files('test_@0@.py'.format(name)),
    env: rescue_env,
    depends: perfdata_exe,
    suite: suites,
    timeout: 600,
  )
endforeach
