# The compiler vectorises the portable loops. -O3 would take twice as long.
portable_args = get_option('optimization') in ['2', 'plain'] ? ['-ftree-vectorize'] : []

# Each instruction set of a processor, and the arguments that turn it on.
sets = {
  'x86_64': {'avx2': ['-mavx2', '-mf16c', '-mfma'], 'avx512': ['-mavx512f', '-mavx512bw']},
  'aarch64': {'neon': []},
}
set_libs = []
foreach name, args : sets.get(host_machine.cpu_family(), {})
  set_libs += static_library('cgs-' + name, 'vector' / name + '.c',
    c_args: args,
    include_directories: root,
    gnu_symbol_visibility: 'hidden',
  )
endforeach

cpu_dep = declare_dependency(
  link_with: static_library('cgs-cpu', 'backend.c', 'narrow.c', 'percentiles.c', 'place.c',
    'portable.c', 'resize.c', 'rows.c', 'sets.c', 'step.c', 'tone.c', 'turn.c',
    c_args: portable_args,
    link_with: set_libs,
    dependencies: core_dep,
    gnu_symbol_visibility: 'hidden',
  ),
  dependencies: core_dep,
)
