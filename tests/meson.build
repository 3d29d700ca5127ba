# Tests split $PERFDATA as a shell would. A machine file's `runner` property puts an emulator or
# valgrind in front of the program.
perfdata_command = meson.get_external_property('runner', [])
perfdata_command += '"@0@"'.format(perfdata_exe.full_path())

test_env = environment()
test_env.set('PERFDATA', ' '.join(perfdata_command))
test_env.set('PERFDATA_BUILD', meson.project_build_root())
test_env.set('PYTHONDONTWRITEBYTECODE', '1')
test_env.prepend('PYTHONPATH', meson.project_source_root() / 'bench')

subdir('layers')
subdir('read')
subdir('cli')
subdir('corpus')
subdir('spec')
subdir('decode')
subdir('inspect')
subdir('live')
subdir('bench')
subdir('write')
subdir('compat')
subdir('record')
