executable('appsrc', 'appsrc.c', dependencies: gst_app_dep)
executable('camera', 'camera.c', dependencies: gst_app_dep)

if gst_cuda_dep.found()
  executable('cuda-memory', 'cuda-memory.c',
    dependencies: [gst_app_dep, gst_video_dep, gst_cuda_dep, cuda_headers_dep])
endif
