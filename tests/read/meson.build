read_args = '-DCORPUS="@0@"'.format(meson.project_source_root() / 'corpus')
read_deps = [internal_dep, cmocka_dep]
read_support = static_library('read_support', 'support.c', c_args: read_args, dependencies: read_deps)

foreach name : ['backlog', 'callbacks', 'cuts', 'interface', 'order', 'plan'] + (zstd_dep.found() ? ['streams'] : [])
  program = executable(
    'test_' + name,
    'test_' + name + '.c',
    c_args: read_args,
    link_with: read_support,
    dependencies: read_deps,
  )
  test(name, program, suite: name == 'cuts' ? ['read', 'heavy'] : 'read', timeout: 120)
endforeach
