# SPDX-License-Identifier: LGPL-2.1-or-later
project(
  'gst-opencl',
  'c',
  version: '0.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 0.62',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  cc.get_supported_arguments(
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wvla',
  ),
  '-DGST_USE_UNSTABLE_API',
  language: 'c',
)

gst_version = '>= 1.22'
gst_dep = dependency('gstreamer-1.0', version: gst_version)
gst_base_dep = dependency('gstreamer-base-1.0', version: gst_version)
gst_video_dep = dependency('gstreamer-video-1.0', version: gst_version)
gio_dep = dependency('gio-2.0', version: '>= 2.68')
gmodule_dep = dependency('gmodule-no-export-2.0')
opencl_dep = dependency('OpenCL')
m_dep = cc.find_library('m', required: false)
analytics_dep = dependency('gstreamer-analytics-1.0', required: get_option('analytics'))
if analytics_dep.found()
  add_project_arguments('-DHAVE_ANALYTICS', language: 'c')
endif
gl_dep = dependency('gstreamer-gl-1.0', version: gst_version, required: get_option('gl'))
if gl_dep.found()
  add_project_arguments('-DHAVE_GL', language: 'c')
endif
cuda_dep = dependency('gstreamer-cuda-1.0', version: '>= 1.24', required: get_option('cuda'))
cuda_headers = include_directories('gst/interop/cuda')
# A later GStreamer may name types that those lack.
if cuda_dep.found() and cc.check_header(
  'gst/cuda/gstcuda.h',
  dependencies: cuda_dep,
  include_directories: cuda_headers,
  required: get_option('cuda'),
)
  add_project_arguments('-DHAVE_CUDA', language: 'c')
else
  cuda_dep = dependency('', required: false)
endif

# It is built here, since GStreamer would take it for a plugin under gst/.
library_deps = [gst_dep, gst_video_dep, opencl_dep]
library = shared_library(
  'gstopencl-1.0',
  'gst/opencl/gstclallocator.c',
  'gst/opencl/gstclbufferpool.c',
  'gst/opencl/gstclcommands.c',
  'gst/opencl/gstclcommon.c',
  'gst/opencl/gstcldevice.c',
  'gst/opencl/gstcldiscovery.c',
  'gst/opencl/gstclmemory.c',
  dependencies: library_deps,
  version: meson.project_version(),
  install: true,
)
library_dep = declare_dependency(
  link_with: library,
  include_directories: include_directories('.'),
  dependencies: library_deps,
)
install_headers('gst/opencl/opencl.h', subdir: 'gstreamer-1.0/gst/opencl')
import('pkgconfig').generate(
  library,
  name: 'gstreamer-opencl-1.0',
  description: 'GStreamer video frames on OpenCL devices',
  subdirs: 'gstreamer-1.0',
  libraries: library_deps,
)

# Each is kernels/steps/NAME.cl and gstclNAME.c, which is in gst/steps or gst/steps/NAME.
steps = [
  'balance',
  'blur',
  'convert',
  'convolve',
  'deband',
  'deinterlace',
  'denoise',
  'edges',
  'fill',
  'light',
  'look',
  'measure',
  'motion',
  'overlay',
  'pixelate',
  'regions',
  'sharpen',
  'userkernel',
  'warp',
]

subdir('kernels')
subdir('gst')
subdir('tests')
