python_sources = files('convert.c', 'cursor.c', 'feed.c', 'gil.c', 'module.c', 'options.c',
  'picture.c', 'pixels.c', 'source.c', 'support.c')
python_exports = meson.current_source_dir() / 'exports.map'

# With this folder in PYTHONPATH, the package runs from the build.
python_build_dir = meson.current_build_dir()
meson.add_devenv({'PYTHONPATH': python_build_dir}, method: 'prepend')
subdir('cudagrayscale')
