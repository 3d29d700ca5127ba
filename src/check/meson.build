lib_sources += files(
  'catalog.c',
  'checker.c',
  'events.c',
  'features.c',
  'find_event.c',
  'id_map.c',
  'names.c',
  'plain_samples.c',
  'support.c',
)
