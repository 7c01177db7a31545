subdir('no-driver')
if have_cuda
  subdir('standin')
endif

rig_deps = [picture_dep, gst_check_dep, gst_app_dep, gst_allocators_dep, cpu_dep, cuda_dep,
  dependency('gmodule-no-export-2.0'), dependency('gstreamer-controller-1.0')]
case_sources = files('support/cases.c', 'support/described.c', '../gst/caps/formats.c')
rig_sources = case_sources + files('support/pipeline.c', 'support/rig.c', 'support/run.c',
  'support/traffic.c')
if have_cuda
  rig_sources += files('support/model.c')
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

# Suite, the back ends that it runs on, and whether this build can make it.
everywhere = ['cpu', 'cuda', 'standin']
suites = [
  ['values', everywhere, true],
  ['buffers', everywhere, true],
  ['sources', everywhere, true],
  ['rawfiles', everywhere, true],
  ['formats', everywhere, true],
  ['cameras', everywhere, true],
  ['halves', everywhere, true],
  ['crop', everywhere, true],
  ['geometry', everywhere, true],
  ['reframe', everywhere, true],
  ['window', everywhere, true],
  ['negotiation', everywhere, true],
  ['lifecycle', everywhere, true],
  ['states', everywhere, true],
  ['large', ['cpu', 'cuda'], true],
  ['nodriver', ['no-driver'], true],
  ['faults', ['standin'], have_cuda],
  ['pins', ['cuda', 'standin'], have_cuda],
  ['kernels', ['cuda'], have_cuda],
  ['resources', ['cuda'], have_cuda],
  ['cudamemory', ['cuda', 'standin'], gst_cuda_dep.found()],
  ['ordering', ['cuda', 'standin'], gst_cuda_dep.found()],
  ['unfinished', ['cuda', 'standin'], gst_cuda_dep.found()],
  ['sharing', ['cuda', 'standin'], gst_cuda_dep.found()],
  ['nvcodec', ['cuda'], gst_cuda_dep.found()],
]
skip = find_program('scripts/skip')

foreach suite : suites
  name = suite[0]
  if suite[2]
    program = executable('test-' + name, name + '.c',
      link_whole: rig,
      dependencies: rig_deps,
      export_dynamic: true,
    )
  endif
  foreach backend : suite[1]
    # The large frames start first, and tests that need the GPU to themselves
    # come last, so that no core waits.
    alone = backend == 'cuda' and name in ['ordering', 'resources', 'unfinished']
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
        suite: [backend, {'large': 'large', 'lifecycle': 'threads', 'states': 'threads',
          'values': 'threads', 'pins': 'threads', 'sharing': 'threads',
          'unfinished': 'threads'}.get(name, [])],
        is_parallel: not alone,
        priority: alone ? -1 : {'large': 1}.get(name, 0),
        timeout: 600,
      )
    endforeach
  endforeach
endforeach

test('route', executable('test-route', 'route.c', dependencies: core_dep), suite: 'cpu')
test('grid', executable('test-grid', 'grid.c', '../cuda/grid.c', '../cuda/mosaic.c', dependencies: core_dep), suite: 'cpu')

rows = executable('test-rows', 'rows.c', 'support/fences.c', case_sources,
  dependencies: [cpu_dep, gst_video_dep, m_dep])
test('rows-simd', rows, env: envs['cpu'], suite: 'cpu', timeout: 300)
test('means', executable('test-means', 'means.c', case_sources, dependencies: [cpu_dep, gst_video_dep, m_dep]),
  env: envs['cpu'], suite: 'cpu', timeout: 300)
test('rows-aarch64', find_program('scripts/aarch64'),
  args: [rows, exact_float_args], env: envs['cpu'], suite: 'tools', priority: 1, timeout: 300)

subdir('fuzz')
subdir('tools')
