# -O3 has the compiler vectorise the portable rows.
row_args = get_option('optimization') in ['2', 'plain'] ? ['-O3'] : []

simd_libs = []
if host_machine.cpu_family() == 'x86_64'
  simd_libs += static_library('cgs-avx2', 'rows-avx2.c',
    c_args: [row_args, '-mavx2'],
    include_directories: root,
    gnu_symbol_visibility: 'hidden',
  )
endif

cpu_dep = declare_dependency(
  link_with: static_library('cgs-cpu', 'backend.c', 'rows.c',
    c_args: row_args,
    link_with: simd_libs,
    dependencies: core_dep,
    gnu_symbol_visibility: 'hidden',
  ),
  dependencies: core_dep,
)
