# Debian's Python does not search where meson puts a package under /usr/local, so
# with that prefix Python says where. pip leaves the plugin out, and needs meson's choice.
python_place = {'subdir': 'cudagrayscale'}
if get_option('prefix') == '/usr/local' and get_option('plugin')
  python_place = {'install_dir': run_command(python, '-c',
    'import sysconfig; print(sysconfig.get_path("platlib"), end="")',
    check: true).stdout() / 'cudagrayscale'}
endif

# Debian's GStreamer brings libunwind, which has functions of the same names as libgcc_s.
# Unless libgcc_s comes first, the libstdc++ that FFmpeg loads takes those of libunwind,
# and any C++ exception, such as PyTorch's, then aborts the program.
unwinder_args = '-Wl,--push-state,--no-as-needed,-lgcc_s,--pop-state'

# The extension carries the element, so it needs no plugin to be installed.
python_package = [python.extension_module('_native', python_sources, media_sources,
  objects: plugin.extract_all_objects(recursive: false),
  dependencies: [element_deps, gst_app_dep, ffmpeg_deps, python_dep],
  link_args: ['-Wl,--version-script=' + python_exports, unwinder_args],
  install: true,
  kwargs: python_place,
)]

python_files = ['__init__.py', '_convert.py', '_cursors.py', '_frame.py', '_frames.py',
  '_idle.py', '_libraries.py', '_local.py', '_native.pyi', '_output.py', '_pictures.py',
  '_playlist.py', '_shapes.py', '_sources.py', '_stills.py', '_streams.py', '_threads.py',
  '_video.py', 'py.typed', 'pytorch.py']
if 'subdir' in python_place
  python.install_sources(python_files, pure: false, kwargs: python_place)
else
  install_data(python_files, kwargs: python_place)
endif
foreach file : python_files
  python_package += import('fs').copyfile(file)
endforeach
