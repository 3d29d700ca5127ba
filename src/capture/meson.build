can_capture = get_option('capture').require(host_machine.system() == 'linux').allowed()

if can_capture
  lib_sources += files('capture.c', 'event.c', 'ring.c', 'system.c')
else
  lib_sources += files('unsupported.c')
endif
