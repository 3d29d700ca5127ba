foreach name : ['spec', 'recipe', 'names']
    test(
        'spec-' + name,
        python,
        args: files('test_@0@.py'.format(name)),
        env: test_env,
        depends: perfdata_exe,
        suite: 'spec',
    )
endforeach
