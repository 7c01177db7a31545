core_dep = declare_dependency(
  link_with: static_library('cgs-core', 'backend.c', 'format.c', 'plan.c', 'workers.c',
    include_directories: root,
    dependencies: glib_dep,
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: root,
  dependencies: glib_dep,
)
