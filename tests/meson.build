subdir('no-driver')
if have_cuda
  subdir('standin')
endif


rig_deps = [picture_dep, gst_check_dep, gst_app_dep, cpu_dep, cuda_dep,
  dependency('gmodule-no-export-2.0')]
rig_sources = files('support/cases.c', 'support/pipeline.c', 'support/rig.c', 'support/run.c')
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
  ['negotiation', everywhere, true],
  ['lifecycle', everywhere, true],
  ['large', ['cpu', 'cuda'], true],
  ['nodriver', ['no-driver'], true],
  ['faults', ['standin'], have_cuda],
  ['kernels', ['cuda'], have_cuda],
  ['resources', ['cuda'], have_cuda],
  ['cudamemory', ['cuda', 'standin'], gst_cuda_dep.found()],
  ['ordering', ['cuda', 'standin'], gst_cuda_dep.found()],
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
    foreach part : name == 'nvcodec' ? ['cudaupload', 'nvvp8dec', 'cudaconvert'] : ['']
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
        suite: [backend, {'large': 'large', 'lifecycle': 'threads', 'values': 'threads'}.get(name, [])],
        is_parallel: name not in ['ordering', 'resources'],
        timeout: 600,
      )
    endforeach
  endforeach
endforeach

rows = executable('test-rows', 'rows.c', 'support/cases.c', dependencies: [cpu_dep, m_dep])
test('rows-simd', rows, suite: 'cpu')
test('rows-aarch64', find_program('scripts/aarch64'),
  args: [rows, exact_float_args], suite: 'tools', timeout: 300)

subdir('fuzz')

# These run the plugin inside GStreamer's tools, on the back end that it picks.
python = import('python').find_installation()
foreach backend : ['cpu', 'cuda']
  env = environment({
    'CUDAGRAYSCALE_BUILD': meson.project_build_root(),
    'CUDAGRAYSCALE_TEST_BACKEND': backend,
    'G_DEBUG': 'fatal-criticals',
    'GST_PLUGIN_PATH': plugin_build_dir,
    'GST_REGISTRY': meson.current_build_dir() / f'registry-tools-@backend@.bin',
    'PYTHONDONTWRITEBYTECODE': '1',
  })
  if backend == 'cpu'
    env.prepend('LD_LIBRARY_PATH', no_driver_dir)
  endif
  foreach name : ['demo', 'docs', 'examples', 'files']
    test(f'@name@-@backend@', python, args: files(f'tools/@name@.py'),
      env: env, protocol: 'tap', suite: ['tools', backend, name], timeout: 600)
  endforeach
endforeach
