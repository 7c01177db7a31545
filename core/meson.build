core_dep = declare_dependency(
  link_with: static_library('cgs-core',
    'area.c', 'converter.c', 'curves.c', 'frame.c', 'frame-plan.c', 'light.c', 'loader.c',
    'options.c', 'plan.c', 'route.c', 'steps.c', 'tables.c', 'view.c', 'workers.c',
    include_directories: root,
    dependencies: [glib_dep, m_dep],
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: root,
  dependencies: [glib_dep, m_dep],
)
