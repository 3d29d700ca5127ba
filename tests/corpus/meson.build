corpus_env = test_env
corpus_env.prepend('PYTHONPATH', meson.project_source_root() / 'corpus')
corpus_env.set('PERFDATA_ZSTD', zstd_dep.found() ? 'yes' : 'no')

foreach name, suites : {
    'reader': [],
    'generated': [],
    'recipes': ['long'],
    'runner': ['long'],
    'scoring': ['once'],
    'examples': ['once'],
    'spec_reader': ['once'],
    'agreement': ['once'],
    'planted': ['once'],
}
    test(
        'corpus-' + name,
        python,
        args: files('test_@0@.py'.format(name)),
        env: corpus_env,
        depends: perfdata_exe,
        suite: ['corpus'] + suites,
        timeout: 300,
    )
endforeach
