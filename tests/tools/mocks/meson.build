mocks = [
  shared_module('mock-v4l2', 'v4l2.c',
    c_args: '-D_GNU_SOURCE',
    dependencies: meson.get_compiler('c').find_library('dl', required: false),
  ),
  shared_module('mock-nvdec', 'nvdec.c',
    c_args: '-D_GNU_SOURCE',
    link_args: '-Wl,-soname,libnvcuvid.so.1',
  ),
  shared_module('gstmocksources', 'sources.c', dependencies: [gst_dep, gst_base_dep]),
]
