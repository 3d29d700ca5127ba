# Each fuzz target's invariants, on every past finding and on the conformance corpus.
root = meson.project_source_root()
corpus_folders = []
foreach verdict : ['valid', 'invalid', 'truncated', 'unsupported', 'limit']
  corpus_folders += root / 'corpus' / verdict
endforeach

foreach name, program : get_option('fuzz_engine') == '' ? fuzz_programs : {}
  test('fuzz-regressions-' + name, program, args: root / 'fuzz/regressions', suite: 'fuzz')
  test('fuzz-corpus-' + name, program, args: corpus_folders, suite: ['fuzz', 'heavy'], timeout: 120)
endforeach
