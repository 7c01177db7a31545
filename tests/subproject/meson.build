# An application with the plugin linked in. scripts/check-install puts the
# project in subprojects/cudagrayscale.
project('launch', 'c')

executable('launch', 'launch.c',
  dependencies: dependency('cudagrayscale',
    fallback: 'cudagrayscale', default_options: 'default_library=static'),
)
