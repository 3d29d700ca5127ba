wrapped_calls = '''
  malloc calloc realloc free strdup strndup realpath pthread_create
  read pread64 fread write pwrite64 fwrite fsync
  open64 openat64 fdopen mkstemp64 mkostemp64 fdopendir readdir64 fstat64 fstatat64 lseek64
  link linkat rename close
  ZSTD_createCCtx ZSTD_freeCCtx ZSTD_CCtx_reset ZSTD_CCtx_setParameter ZSTD_CCtx_setPledgedSrcSize
  ZSTD_compressStream2 ZSTD_createDCtx ZSTD_freeDCtx ZSTD_DCtx_setParameter ZSTD_decompressStream
'''.split()

# The names are those of glibc 2.33 and later.
if cc.has_function('fstat64') and cc.has_header_symbol('features.h', '__GLIBC__')
  test(
    'faults',
    executable(
      'test_faults',
      ['test_faults.c', 'inject.c', 'jobs.c'],
      c_args: '-DCORPUS="@0@"'.format(meson.project_source_root() / 'corpus'),
      link_args: '-Wl,--wrap=' + ',--wrap='.join(wrapped_calls),
      dependencies: [internal_dep, cmocka_dep],
    ),
    suite: ['faults', 'heavy'],
    timeout: 300,
  )
endif
