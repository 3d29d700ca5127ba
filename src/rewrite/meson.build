lib_sources += files(
  'copy.c',
  'header.c',
  'ledger.c',
  'rebuild.c',
  'rewrite.c',
)
