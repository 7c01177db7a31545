fuzz_objects = plugin.extract_all_objects(recursive: false)
fuzz_sources = files('buffers.c', 'caps.c', 'downstream.c', 'input.c', 'properties.c', 'target.c',
  '../support/traffic.c')

test('fuzz-replay',
  executable('fuzz-replay', 'replay.c', fuzz_sources, objects: fuzz_objects, dependencies: element_deps),
  args: files('inputs.txt'),
  env: envs['cpu'],
  suite: 'cpu',
)

# scripts/fuzz builds this.
if meson.get_compiler('c').get_id() == 'clang'
  executable('fuzz', fuzz_sources,
    objects: fuzz_objects,
    dependencies: element_deps,
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endif
