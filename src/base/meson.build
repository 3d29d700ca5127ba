lib_sources += files('memory.c', 'temporary.c')
