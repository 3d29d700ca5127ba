test('spec', python, args: files('test_spec.py'), env: test_env, suite: 'spec')
