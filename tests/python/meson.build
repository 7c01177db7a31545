# Each suite, and the back ends that it runs on.
python_suites = {
  'arrays': ['cpu'],
  'applications': everywhere,
  'batches': ['cuda'],
  'contrast': ['cpu', 'cuda'],
  'damage': ['cpu', 'cuda'],
  'layouts': ['cpu', 'cuda'],
  'libraries': ['cuda'],
  'lifetimes': everywhere,
  'live': ['cpu', 'cuda'],
  'losses': ['cpu', 'cuda'],
  'nvdec': ['standin'],
  'pictures': everywhere,
  'seeking': everywhere,
  'sources': everywhere,
  'torch-operator': ['cpu', 'cuda'],
  'videos': everywhere,
}
# These start first, so that no core waits for them at the end.
long_python_suites = ['lifetimes', 'seeking', 'torch-operator', 'videos']
has_numpy = have_python and run_command(python, '-c', 'import numpy', check: false).returncode() == 0

foreach name, backends : python_suites
  foreach backend : backends
    title = f'python-@name@-@backend@'
    if not has_numpy or (backend != 'cpu' and not gst_cuda_dep.found())
      test(title, skip, args: 'it needs numpy, and a feature that this build may lack',
        suite: backend)
      continue
    endif
    # It measures the memory of the whole GPU.
    alone = backend == 'cuda' and name == 'lifetimes'
    test(title, python, args: files(f'@name@.py'),
      depends: backend == 'standin' ? [standin, mocks] : [],
      env: tool_envs[backend], protocol: 'tap', suite: ['tools', 'python', backend,
        name == 'applications' ? 'bindings' : [], name == 'lifetimes' ? name : [],
        name in ['contrast', 'layouts'] ? 'arithmetic' : [],
        name in ['damage', 'losses', 'nvdec', 'pictures', 'seeking', 'videos'] ? 'ffmpeg' : [],
        backend == 'standin' and name in ['seeking', 'videos'] ? 'twin' : []],
      is_parallel: not alone, timeout: 600,
      priority: alone ? -1 : (name in long_python_suites).to_int())
    if name in ['batches', 'libraries']
      test(f'python-@name@-alone-@backend@', python, args: [files(f'@name@.py'), '--alone'],
        env: tool_envs[backend], protocol: 'tap', suite: ['tools', 'python', backend],
        is_parallel: false, priority: -1, timeout: 600)
    endif
  endforeach
endforeach
