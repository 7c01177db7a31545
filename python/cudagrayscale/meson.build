# The extension carries the element, so it needs no plugin to be installed.
python_package = [python.extension_module('_native', python_sources,
  objects: plugin.extract_all_objects(recursive: false),
  dependencies: [element_deps, gst_app_dep, python_dep],
  link_args: '-Wl,--version-script=' + python_exports,
  install: true,
  subdir: 'cudagrayscale',
)]

python_files = ['__init__.py', '_convert.py', '_frames.py', '_native.pyi', '_sources.py',
  'py.typed']
python.install_sources(python_files, pure: false, subdir: 'cudagrayscale')
foreach file : python_files
  python_package += import('fs').copyfile(file)
endforeach
