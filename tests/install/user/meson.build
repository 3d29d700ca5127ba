project('user', 'c')

executable('verdict', 'verdict.c', dependencies: dependency('perfdata', version: '>= 1.0'))
