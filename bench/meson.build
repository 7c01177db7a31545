shared_module('cgsbench', 'chains.c', 'cpu-floor.c', 'feed.c', 'live.c', 'pictures.c', 'work.c',
  '../gst/common/formats.c', '../gst/common/video.c',
  c_args: ['-march=native', '-DPLUGIN_FILE="@0@"'.format(plugin.full_path())],
  link_whole: picture_lib,
  dependencies: [picture_deps, picture_dep.partial_dependency(compile_args: true), cpu_dep, cuda_dep],
)
if have_python
  shared_module('decode', 'decode.c', dependencies: ffmpeg_deps)
endif
if have_cuda
  shared_module('slow-calls', 'slow-calls.c', c_args: '-D_GNU_SOURCE',
    dependencies: [dependency('dl'), dependency('threads')])
  foreach name : ['busy', 'floor']
    custom_target(input: name + '.cu', output: name + '.fatbin', depfile: name + '.d',
      command: fatbin_command, build_by_default: true)
  endforeach
endif
