mocks = [
  shared_module('mock-v4l2', 'v4l2.c',
    c_args: '-D_GNU_SOURCE',
    dependencies: meson.get_compiler('c').find_library('dl', required: false),
  ),
  shared_module('gstmocksources', 'sources.c', dependencies: [gst_dep, gst_base_dep]),
]
