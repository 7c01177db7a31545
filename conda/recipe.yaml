context:
  # The tests fail unless this is the version in meson.build.
  version: "3.0.0"

recipe:
  name: cudagrayscale
  version: ${{ version }}

source:
  # A feedstock names a release's tarball here, with url and sha256.
  path: ..

build:
  number: 0
  # There is no separate build for the CPU, since this one runs without a GPU.
  skip: not linux or cuda_compiler_version == "None"

outputs:
  # This compiles the kernels, which take longest, once for both packages.
  - staging:
      name: plugin-build
    build:
      script:
        - >-
          meson setup build ${MESON_ARGS} -Dcuda=enabled -Dgst-cuda=enabled
          -Dpython=disabled -Dtests=disabled -Dexamples=disabled
        - meson compile -C build -j ${CPU_COUNT}
        - meson install -C build
    requirements:
      build:
        - ${{ compiler('c') }}
        - ${{ compiler('cxx') }}
        - ${{ compiler('cuda') }}
        - ${{ stdlib('c') }}
        - meson >=1.0
        - ninja
        - pkg-config
      host:
        - glib
        - gstreamer
        - gst-plugins-base
        # Its run export pins the minor version, with which libgstcuda changes its ABI.
        - gst-plugins-bad
        # The headers and the pkg-config file of libgstcuda need these, and our code does not.
        - libegl-devel
        - libgl-devel
      ignore_run_exports:
        # The kernels need no CUDA runtime, so any cuda-version may be installed, or none.
        from_package:
          - ${{ compiler('cxx') }}
          - ${{ compiler('cuda') }}
          - libegl-devel
          - libgl-devel

  - package:
      name: gst-plugin-cudagrayscale
    inherit: plugin-build
    requirements:
      build:
        # The check of the plugin's links looks for the C library here.
        - ${{ stdlib('c') }}
    tests:
      - package_contents:
          files:
            - lib/gstreamer-1.0/libgstcudagrayscale.so
          strict: true
      - script:
          - gst-inspect-1.0 --plugin cudagrayscale | grep 'Version *${{ version }}$'
          - gst-inspect-1.0 cudagrayscale | grep memory:CUDAMemory
          - >-
            gst-launch-1.0 videotestsrc pattern=red num-buffers=1
            ! video/x-raw,format=RGB,width=4,height=1 ! cudagrayscale ! filesink location=gray.raw
          - test "$(od -An -tu1 gray.raw | xargs)" = "76 76 76 76"
    about:
      summary: GStreamer element that turns video gray, on the GPU or the CPU

  # The Python package carries the element, so it does not depend on the plugin.
  - package:
      name: cudagrayscale
    inherit:
      from: plugin-build
      run_exports: false
    build:
      script:
        - >-
          ${PYTHON} -m pip install . -vv --no-deps --no-build-isolation
          -Csetup-args=${MESON_ARGS// / -Csetup-args=}
          -Csetup-args=-Dcuda=enabled -Csetup-args=-Dgst-cuda=enabled
          -Csetup-args=-Dcuda-fatbin=${SRC_DIR}/build/cuda/kernels.fatbin
          -Ccompile-args=-j${CPU_COUNT}
      files:
        exclude:
          - lib/gstreamer-1.0/**
    requirements:
      build:
        - ${{ compiler('c') }}
        - ${{ compiler('cxx') }}
        - ${{ compiler('cuda') }}
        - ${{ stdlib('c') }}
        - ninja
        - pkg-config
      host:
        - python
        - pip
        - meson-python >=0.12
        - ffmpeg
        - glib
        - gstreamer
        - gst-plugins-base
        - gst-plugins-bad
        - libegl-devel
        - libgl-devel
      run:
        - python
        - pillow >=9.4
      ignore_run_exports:
        from_package:
          - ${{ compiler('cxx') }}
          - ${{ compiler('cuda') }}
          - libegl-devel
          - libgl-devel
    tests:
      - python:
          imports:
            - cudagrayscale
          pip_check: true
      - script:
          - python smoke.py ${{ version }}
        files:
          recipe:
            - smoke.py
          source:
            - tests/media/h264.mp4
            - tests/media/rgb.png
        requirements:
          run:
            - numpy
    about:
      summary: Arrays, video files and live sources to gray tensors, on the GPU or the CPU

# A feedstock adds its homepage here, and its maintainers under "extra".
about:
  summary: Turns video gray, on the GPU or the CPU
  description: |
    A GStreamer element and a Python package that turn any video into 8-bit, 16-bit or float
    gray, cropped, resized and normalised, in system or GPU memory. They use an NVIDIA GPU if
    its driver is installed, and otherwise give the same bytes on the CPU.
  license: LGPL-2.1-or-later
  license_file: LICENSE
