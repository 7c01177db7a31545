cuda_path = run_command('printenv', 'CUDA_PATH', check: false).stdout().strip()
nvcc = find_program('nvcc',
  (cuda_path != '' ? cuda_path : '/usr/local/cuda') / 'bin/nvcc',
  '/usr/local/cuda/bin/nvcc',
  required: get_option('cuda'),
)
have_cuda = nvcc.found()
no_cuda_reason = 'It needs nvcc on PATH, in CUDA_PATH or in /usr/local/cuda'

# Launches use cuLaunchKernelEx, which came with CUDA 11.8. The kernels use the
# instruction cvt.pack, which came with sm_72.
oldest_nvcc = '11.8'
lowest_arch = '72'

if have_cuda
  # meson's own check would take the year of the copyright for the version.
  banner = run_command(nvcc, '--version', check: false).stdout().split(', release ')
  nvcc_version = banner.length() > 1 ? banner[1].split(',')[0] : ''
  if nvcc_version == '' or nvcc_version.version_compare('< ' + oldest_nvcc)
    have_cuda = false
    no_cuda_reason = '@0@ @1@, and the kernels need CUDA @2@ or later. Put a newer nvcc first on PATH'.format(
      nvcc.full_path(),
      nvcc_version == '' ? 'reports no version' : 'is from CUDA ' + nvcc_version,
      oldest_nvcc)
    if get_option('cuda').enabled()
      error(no_cuda_reason)
    endif
    warning('Building for the CPU only: ' + no_cuda_reason)
  endif
endif

if have_cuda
  # nvcc may be a link or a wrapper, so ask it where its toolkit is.
  cuda_bin = '/usr/bin'
  cuda_include_args = []
  foreach line : run_command(nvcc, '--dryrun', '-E', files('kernels.cu'),
      check: true).stderr().split('\n')
    if line.startswith('#$ _HERE_=')
      cuda_bin = line.split('=')[1]
    elif line.startswith('#$ INCLUDES="-I')
      cuda_include_args += '-isystem' + line.split('"')[1].substring(2)
    endif
  endforeach
  cuda_headers_dep = declare_dependency(compile_args: cuda_include_args)

  known_archs = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
  wanted_archs = get_option('cuda-archs')
  if wanted_archs.length() == 0
    # A GPU runs the code of its major version, except Jetson Orin, which is 87.
    wanted_archs = ['75', '80'] + (host_machine.cpu_family() == 'aarch64' ? ['87'] : [])
    wanted_archs += ['90', '100', '110', '120']
  endif
  cuda_archs = []
  foreach arch : wanted_archs
    if arch.version_compare('< ' + lowest_arch)
      error(f'cuda-archs has @arch@, but the kernels need sm_@lowest_arch@ or later. For an older GPU, use the CPU back end')
    elif 'sm_' + arch in known_archs
      cuda_archs += arch
    endif
  endforeach
  if cuda_archs.length() == 0
    error('nvcc knows none of cuda-archs. It has: ' + ' '.join(known_archs))
  endif

  # One PTX serves every GPU, so the slow front end runs once, and the archs are
  # then assembled on all cores. meson's cuda language would miss changes to headers.
  nvcc_args = [
    '-std=c++17', '--fatbin', '--fmad=false', '-Xfatbin=-compress-all',
    '--threads=0', '-I', meson.project_source_root(),
    '-arch=compute_' + cuda_archs[0],
    '-code=compute_@0@,sm_@1@'.format(cuda_archs[0], ',sm_'.join(cuda_archs)),
    # Any driver that runs the code of CUDA 13 can unpack this.
    nvcc_version.version_compare('>= 13') ? ['--compress-mode=size'] : [],
    # sm_75 holds fewer blocks than one kernel asks for, and ptxas would say so.
    '75' in cuda_archs ? ['-Xptxas=--disable-warnings'] : [],
    get_option('werror') ? ['-Werror', 'all-warnings'] : [],
  ]
  fatbin_command = [nvcc, nvcc_args, '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@']
  bin2c_command = [find_program(cuda_bin / 'bin2c', 'bin2c'), '--const', '--type', 'longlong']

  if get_option('cuda-fatbin') == ''
    fatbin = custom_target(input: 'kernels.cu', output: 'kernels.fatbin',
      depfile: 'kernels.d', command: fatbin_command)
    kernels_note = 'for sm_' + ', sm_'.join(cuda_archs)
  else
    fatbin = files(get_option('cuda-fatbin'))
    kernels_note = 'with the kernels in ' + get_option('cuda-fatbin')
  endif
  cuda_sources = [
    'arena.c', 'backend.c', 'cache.c', 'context.c', 'copy.c', 'driver.c', 'fence.c', 'grid.c',
    'launch.c', 'mosaic.c', 'pending.c', 'pool.c', 'queue.c', 'scratch.c', 'wait.c',
    custom_target(input: fatbin, output: 'fatbin.c', capture: true,
      command: [bin2c_command, '--name', 'cgs_fatbin', '@INPUT@']),
  ]
  cuda_deps = [core_dep, cuda_headers_dep, dependency('gmodule-no-export-2.0')]
else
  cuda_sources = 'absent.c'
  cuda_deps = core_dep
endif

cuda_dep = declare_dependency(
  link_with: static_library('cgs-cuda', cuda_sources,
    dependencies: cuda_deps,
    gnu_symbol_visibility: 'hidden',
  ),
  dependencies: cuda_deps,
)
