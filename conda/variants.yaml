# The versions for a local build. A feedstock gets these from conda-forge's own pins.
c_compiler_version: ["14"]
cxx_compiler_version: ["14"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.17"]
cuda_compiler: [cuda-nvcc]
# The kernels of CUDA 12 load from driver 525 on, and those of CUDA 13 only from 580.
cuda_compiler_version: ["12.9"]
# A package needs at least the versions that built it, so these are early ones of their series.
ffmpeg: ["8.0"]
gstreamer: ["1.28.1"]
python: ["3.12"]
