if zstd_dep.found()
    test(
        'targets',
        python,
        args: files('test_targets.py'),
        env: test_env,
        depends: perfdata_exe,
        suite: ['compat', 'zstd', 'live', 'heavy'],
        timeout: 600,
    )
endif
test(
    'releases',
    python,
    args: files('test_releases.py'),
    env: test_env,
    depends: perfdata_exe,
    suite: 'compat',
)
