lib_sources += files('frames.c', zstd_dep.found() ? 'decoder.c' : 'no_decoder.c')
