gst_cuda_dep = dependency('gstreamer-cuda-1.0', version: '>= 1.22',
  required: get_option('gst-cuda').require(have_cuda,
    error_message: 'CUDAMemory needs the cuda feature'),
)

element_sources = files(
  'active-view.c',
  'adoption.c',
  'buffer/convert.c',
  'buffer/cutter.c',
  'buffer/layout.c',
  'buffer/mapping.c',
  'buffer/metas.c',
  'buffer/pins.c',
  'buffer/stride.c',
  'buffer/unpack.c',
  'caps/colorimetry.c',
  'caps/direction.c',
  'caps/negotiation.c',
  'caps/sizes.c',
  'common/formats.c',
  'common/idle-buffers.c',
  'common/report.c',
  'common/video.c',
  'gstcudagrayscale.c',
  'memory/allocation.c',
  'memory/host-allocator.c',
  'memory/host-pool.c',
  'neighbours/aravis.c',
  'neighbours/consumers.c',
  'neighbours/decoder.c',
  'neighbours/exif.c',
  'neighbours/orientation.c',
  'neighbours/passes.c',
  'neighbours/source.c',
  'neighbours/sps.c',
  'neighbours/walk.c',
  'plugin.c',
  'processor.c',
  'settings.c',
)
if gst_cuda_dep.found()
  element_sources += files(
    'memory/cuda/allocator.c', 'memory/cuda/buffer.c', 'memory/cuda/context.c',
    'memory/cuda/input-pool.c', 'memory/cuda/memory.c', 'memory/cuda/pool.c',
    'memory/cuda/stream.c')
else
  element_sources += files('memory/cuda/absent.c')
endif
element_deps = [cpu_dep, cuda_dep, gst_dep, gst_base_dep, gst_video_dep,
  gst_allocators_dep, gst_codecparsers_dep, gst_cuda_dep, m_dep]

# GStreamer does not search /usr/local, meson's default prefix, so with that
# prefix the plugin goes where GStreamer does.
system_plugin_dir = gst_dep.get_variable(pkgconfig: 'pluginsdir', default_value: '')
plugin_dir = get_option('prefix') / get_option('libdir') / 'gstreamer-1.0'
if get_option('prefix') == '/usr/local' and system_plugin_dir != ''
  plugin_dir = system_plugin_dir
endif
install_note = plugin_dir
if plugin_dir != system_plugin_dir
  install_note += ' (to use it there: export GST_PLUGIN_PATH=@0@)'.format(plugin_dir)
endif

# Cast checks take a tenth of the time of a frame that passes through. GLib
# itself leaves them out of optimised code only from 2.76 on.
cast_args = get_option('optimization') in ['0', 'g'] ? [] : ['-DG_DISABLE_CAST_CHECKS']

is_static = get_option('default_library') == 'static'
plugin = library('gstcudagrayscale', element_sources,
  c_args: cast_args,
  dependencies: element_deps,
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  install: get_option('plugin') and not (is_static and meson.is_subproject()),
  install_dir: plugin_dir,
)
if get_option('plugin') and not is_static
  meson.add_install_script('echo', 'cudagrayscale is in', install_note)
  meson.add_install_script(files('../scripts/check-owner'), plugin_dir / 'libgstcudagrayscale.so')
endif

# For an application that links the plugin and calls GST_PLUGIN_STATIC_REGISTER.
cudagrayscale_dep = declare_dependency(link_with: plugin, dependencies: gst_dep)
meson.override_dependency('cudagrayscale', cudagrayscale_dep)
plugin_build_dir = meson.current_build_dir()
meson.add_devenv({'GST_PLUGIN_PATH': plugin_build_dir}, method: 'prepend')
