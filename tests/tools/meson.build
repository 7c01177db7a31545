subdir('mocks')

# These run the plugin inside GStreamer's tools, on the back end that it picks.
interpreter = import('python').find_installation()
tool_envs = {}
foreach backend : ['cpu', 'cuda', 'standin']
  env = environment({
    'CUDAGRAYSCALE_BUILD': meson.project_build_root(),
    'CUDAGRAYSCALE_TEST_BACKEND': backend,
    'G_DEBUG': 'fatal-criticals',
    'GST_PLUGIN_PATH': plugin_build_dir,
    'GST_REGISTRY': meson.current_build_dir() / f'registry-tools-@backend@.bin',
    'PYTHONDONTWRITEBYTECODE': '1',
  })
  env.prepend('PYTHONPATH', meson.current_source_dir(), meson.project_build_root() / 'python')
  names = ['aravis', 'bindings', 'decoder-input', 'demo', 'docs', 'examples', 'files', 'floats',
    'levels', 'neighbours']
  if backend == 'cpu'
    env.prepend('LD_LIBRARY_PATH', no_driver_dir)
    names += ['between', 'turns', 'viewers']
  elif backend == 'standin'
    env.set('STANDIN_STAYS_OPEN', '1')
    names = []
  endif
  tool_envs += {backend: env}
  foreach name : names
    test(f'@name@-@backend@', interpreter, args: files(f'@name@.py'),
      depends: backend == 'standin' ? [standin] : mocks,
      env: env, protocol: 'tap', suite: ['tools', backend, name], timeout: 600,
      # These start many programs, one after the other, so they take longest.
      priority: (name in ['between', 'demo', 'docs', 'files', 'levels', 'neighbours']).to_int())
  endforeach
endforeach

# This one configures the project again, and does not load the plugin.
test('configure', interpreter, args: files('configure.py'),
  env: {
    'CUDAGRAYSCALE_BUILD': meson.project_build_root(),
    'CUDAGRAYSCALE_TEST_BACKEND': 'cpu',
    'PYTHONDONTWRITEBYTECODE': '1',
  },
  protocol: 'tap', suite: ['tools', 'configure'], timeout: 600)
