# An empty file under the driver's name, which hides any real one.
configure_file(output: 'libcuda.so.1', command: ['true'], capture: true)
no_driver_dir = meson.current_build_dir()
