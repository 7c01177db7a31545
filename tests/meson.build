subdir('no-driver')
if have_cuda
  subdir('standin')
endif

rig_deps = [picture_dep, gst_check_dep, gst_app_dep, gst_allocators_dep, cpu_dep, cuda_dep,
  dependency('gmodule-no-export-2.0'), dependency('gstreamer-controller-1.0')]
case_sources = files('support/cases.c', 'support/described.c', '../gst/common/formats.c')
rig_sources = case_sources + files('support/codecs.c', 'support/pipeline.c', 'support/rig.c',
  'support/run.c', 'support/scenes.c', 'support/traffic.c', 'support/twins.c')
if have_cuda
  rig_sources += files('support/model.c', '../media/device.c')
endif
if gst_cuda_dep.found()
  rig_sources += files('support/neighbour.c')
endif
if get_option('b_sanitize') == 'thread'
  rig_sources += files('support/tsan-glib.c')
endif
rig = static_library('cgs-rig', rig_sources,
  c_args: '-DPLUGIN_FILE="@0@"'.format(plugin.full_path()),
  dependencies: rig_deps,
)

# What each back end under test needs in its environment. Each has a registry of
# its own, since nvcodec registers what the driver has.
envs = {}
foreach backend : ['cpu', 'cuda', 'standin', 'no-driver']
  env = environment({
    'CUDAGRAYSCALE_TEST_BACKEND': backend,
    'G_DEBUG': 'fatal-warnings',
    'G_SLICE': 'always-malloc',
    # meson would put the colours into its XML log, which then cannot be read.
    'GST_DEBUG_NO_COLOR': '1',
    'GST_REGISTRY': meson.current_build_dir() / f'registry-@backend@.bin',
  })
  if backend != 'cuda'
    env.set('GST_PLUGIN_LOADING_WHITELIST',
      'gstreamer:gst-plugins-base:cudagrayscale')
  endif
  if backend == 'no-driver'
    env.prepend('LD_LIBRARY_PATH', no_driver_dir)
  endif
  envs += {backend: env}
endforeach

# A suite's source, the back ends that it runs on, and whether this build can make it.
everywhere = ['cpu', 'cuda', 'standin']
suites = [
  ['core/batches', everywhere, have_cuda],
  ['gst/values', everywhere, true],
  ['gst/seams', everywhere, true],
  ['gst/half-floats', everywhere, true],
  ['gst/gain-crop-resize', everywhere, true],
  ['gst/alpha', everywhere, true],
  ['gst/light', everywhere, true],
  ['gst/contrast', everywhere, true],
  ['gst/borders', everywhere, true],
  ['gst/mixtures', everywhere, true],
  ['gst/settings', everywhere, true],
  ['gst/live-changes', everywhere, true],
  ['gst/lifecycle', everywhere, true],
  ['gst/states', everywhere, true],
  ['gst/stops', everywhere, true],
  ['gst/large-frames', ['cpu', 'cuda'], true],
  ['gst/caps/formats', everywhere, true],
  ['gst/caps/camera-formats', everywhere, true],
  ['gst/caps/negotiation', everywhere, true],
  ['gst/caps/transform', everywhere, true],
  ['gst/caps/orientation', everywhere, true],
  ['gst/buffer/layouts', everywhere, true],
  ['gst/buffer/strides', everywhere, true],
  ['gst/buffer/raw-files', everywhere, true],
  ['gst/buffer/crop-meta', everywhere, true],
  ['gst/neighbours/decoders', ['cpu'], true],
  ['gst/neighbours/encoders', everywhere, true],
  ['gst/memory/pools', everywhere, true],
  ['gst/buffer/pins', ['cuda', 'standin'], have_cuda],
  ['gst/memory/cuda/cuda-memory', ['cuda', 'standin'], gst_cuda_dep.found()],
  ['gst/memory/cuda/input-pool', ['cuda', 'standin'],
    gst_cuda_dep.found() and gst_cuda_dep.version().version_compare('>= 1.24')],
  ['gst/memory/cuda/late-neighbours', ['cuda', 'standin'], gst_cuda_dep.found()],
  ['gst/memory/cuda/stream-ordered', ['cuda', 'standin'], gst_cuda_dep.found()],
  ['gst/memory/cuda/nvcodec', ['cuda'], gst_cuda_dep.found()],
  ['cuda/fallback', ['no-driver'], true],
  ['cuda/driver-faults', ['standin'], have_cuda],
  ['cuda/kernels', ['cuda'], have_cuda],
  ['cuda/resources', ['cuda'], have_cuda],
  ['cuda/beside-a-model', ['cuda', 'standin'], gst_cuda_dep.found()],
]
# These are worth running under ThreadSanitizer.
threaded = ['batches', 'beside-a-model', 'decoders', 'lifecycle', 'pins', 'seams', 'states',
  'stops', 'stream-ordered']
# These check arithmetic, which is the same with any feature and any GStreamer.
arithmetic = ['batches', 'contrast', 'gain-crop-resize', 'half-floats', 'mixtures', 'seams',
  'values']
# On the stand-in these are slow, and mostly repeat what they check on the CPU.
twins = ['contrast', 'formats', 'gain-crop-resize', 'seams']
# These need the GPU to themselves.
exclusive = ['late-neighbours', 'resources', 'stream-ordered']
skip = find_program('scripts/skip')

foreach suite : suites
  name = suite[0].split('/')[-1]
  if suite[2]
    program = executable('test-' + name, suite[0] + '.c',
      link_whole: rig,
      dependencies: rig_deps,
      export_dynamic: true,
    )
  endif
  foreach backend : suite[1]
    # The large frames start first, and tests that run alone come last, so that
    # no core waits.
    large = name == 'large-frames'
    alone = backend == 'cuda' and name in exclusive
    foreach part : name == 'nvcodec' ? ['cudaupload', 'nvvp8dec', 'nvjpegdec', 'cudaconvert'] : ['']
      title = '-'.join(part == '' ? [name, backend] : [name, part, backend])
      if not suite[2] or (backend == 'standin' and not have_cuda)
        test(title, skip, args: 'it needs a feature that this build lacks', suite: backend)
        continue
      endif
      # meson puts the libraries that a test depends on in its search path.
      test(title, program,
        args: part == '' ? [] : [part],
        env: envs[backend],
        depends: backend == 'standin' ? [plugin, standin] : [plugin],
        suite: [backend, large ? 'large' : [], name in threaded ? 'threads' : [],
          name in arithmetic ? 'arithmetic' : [],
          backend == 'standin' and name in twins ? 'twin' : []],
        is_parallel: not alone,
        priority: alone ? -1 : large.to_int(),
        timeout: 600,
      )
    endforeach
  endforeach
endforeach

# These call the code below the element directly.
test('route', executable('test-route', 'core/route.c', dependencies: core_dep),
  suite: ['cpu', 'units'], timeout: 300)
test('grid',
  executable('test-grid', 'cuda/grid.c', '../cuda/grid.c', '../cuda/mosaic.c',
    dependencies: core_dep),
  suite: ['cpu', 'units'], timeout: 300)
test('area-means',
  executable('test-area-means', 'cpu/area-means.c', case_sources,
    dependencies: [cpu_dep, gst_video_dep, m_dep]),
  env: envs['cpu'], suite: ['cpu', 'units'], timeout: 300)
loops = executable('test-loops', 'cpu/loops.c', 'support/fences.c', 'support/scenes.c',
  case_sources,
  dependencies: [cpu_dep, gst_video_dep, m_dep])
test('loops-simd', loops, env: envs['cpu'], suite: ['cpu', 'units'], timeout: 300)
test('loops-aarch64', find_program('scripts/aarch64'), args: [loops, exact_float_args],
  env: envs['cpu'], suite: ['tools', 'units', 'aarch64'], priority: 1, timeout: 300)

subdir('fuzz')
subdir('tools')
subdir('python')
