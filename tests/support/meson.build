# Pictures and the reference, which the benchmark uses too.
picture_args = have_cuda ? ['-DHAVE_CUDA'] : []
picture_sources = files('geometry.c', 'guard.c', 'half.c', 'light.c', 'packing.c', 'picture.c',
  'reference.c', 'samples.c')
picture_deps = [gst_video_dep, gst_cuda_dep, m_dep]
if gst_cuda_dep.found()
  picture_args += '-DHAVE_GST_CUDA'
  picture_sources += files('gpu.c')
  picture_deps += cuda_headers_dep
endif
# Most of a suite's time goes to the reference, so it is always built for speed.
picture_lib = static_library('cgs-picture', picture_sources,
  override_options: ['optimization=2', 'b_coverage=false', 'b_sanitize=none'],
  include_directories: root,
  dependencies: picture_deps,
  build_by_default: false,
)
picture_dep = declare_dependency(
  link_with: picture_lib,
  compile_args: picture_args,
  include_directories: root,
  dependencies: picture_deps,
)
