project('cudagrayscale', 'c',
  version: '3.0.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0',
  default_options: ['buildtype=debugoptimized', 'c_std=gnu11', 'warning_level=2'],
)

if host_machine.endian() != 'little' or meson.get_compiler('c').sizeof('void *') != 8
  error('cudagrayscale needs a 64-bit little-endian host')
endif

# Fused multiply-adds would round differently from one back end to the next.
exact_float_args = ['-ffp-contract=off']
add_project_arguments(exact_float_args, '-Wno-unused-parameter',
  '-Wmissing-prototypes', '-Wshadow', '-Wvla', language: 'c')
# A function that has no declaration returns int, which cuts a pointer in half.
add_project_arguments('-Werror=implicit-function-declaration', language: 'c')

root = include_directories('.')
m_dep = meson.get_compiler('c').find_library('m', required: false)
glib_dep = dependency('glib-2.0', version: '>= 2.58')
gst_dep = dependency('gstreamer-1.0', version: '>= 1.20')
gst_base_dep = dependency('gstreamer-base-1.0')
gst_video_dep = dependency('gstreamer-video-1.0')
gst_allocators_dep = dependency('gstreamer-allocators-1.0')
# Some bundles of GStreamer have this library and its headers, but no .pc file.
gst_codecparsers_dep = dependency('gstreamer-codecparsers-1.0', required: not
  meson.get_compiler('c').has_header('gst/codecparsers/gsth264parser.h', dependencies: gst_dep))
if not gst_codecparsers_dep.found()
  gst_codecparsers_dep = declare_dependency(
    link_args: gst_dep.get_variable('libdir') / 'libgstcodecparsers-1.0.so.0')
endif

subdir('core')
# The kernels take longest to compile, so they come early.
subdir('cuda')
subdir('cpu')
subdir('gst')

configure_file(output: 'config.h', configuration: {
  'HAVE_GST_CUDA': gst_cuda_dep.found().to_int(),
  'PACKAGE': '"cudagrayscale"',
  'PACKAGE_ORIGIN': '"Unknown package origin"',
  'VERSION': '"@0@"'.format(meson.project_version()),
})

tests = get_option('tests').disable_auto_if(is_static or meson.is_subproject())
gst_check_dep = dependency('gstreamer-check-1.0', required: tests)
gst_app_dep = dependency('gstreamer-app-1.0')
python_option = get_option('python').disable_auto_if(meson.is_subproject())
python = import('python').find_installation(required: python_option)
have_python = false
if python.found()
  python_dep = python.dependency(version: '>= 3.10', required: python_option,
    include_type: 'system')
  have_python = python_dep.found() and dependency('glib-2.0', version: '>= 2.68',
    required: python_option).found()
  ffmpeg_deps = []
  foreach name, least : {'avformat': '59.27', 'avcodec': '59.37', 'avutil': '57.28', 'swscale': '6.7'}
    ffmpeg_deps += dependency('lib' + name, version: '>= ' + least, required: python_option,
      include_type: 'system')
    have_python = have_python and ffmpeg_deps[-1].found()
  endforeach
endif
if have_python
  subdir('media')
  subdir('python')
endif
if get_option('examples').disable_auto_if(meson.is_subproject()).allowed()
  subdir('examples')
endif
subdir('tests/support')
if gst_check_dep.found()
  subdir('tests')
endif
if get_option('bench').allowed()
  subdir('bench')
endif

summary({
  'CUDA': have_cuda ? 'yes, ' + kernels_note : f'no, so the plugin converts on the CPU only. @no_cuda_reason@: https://developer.nvidia.com/cuda-downloads',
  'CUDAMemory': gst_cuda_dep.found() ? 'yes' : 'no. It needs CUDA and libgstcuda 1.22 or later (libgstreamer-plugins-bad1.0-dev)',
  'Python package': have_python ? 'yes, for ' + python.full_path() : 'no. It needs the headers of Python 3.10 or later (python3-dev), GLib 2.68, and FFmpeg 5.1 (libavformat-dev, libswscale-dev)',
  'Installs to': install_note,
})
