standin = shared_library('cuda', 'objects.c', 'streams.c', 'unused.c',
  soversion: 1,
  dependencies: [cpu_dep, cuda_headers_dep],
)
