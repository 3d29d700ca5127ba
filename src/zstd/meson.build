lib_sources += files('frames.c', zstd_dep.found() ? 'decoder.c' : 'no_decoder.c')
lib_sources += files(zstd_dep.found() ? 'encoder.c' : 'no_encoder.c')
