lib_sources += files('memory.c')
