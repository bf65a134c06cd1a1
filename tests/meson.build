# SPDX-License-Identifier: LGPL-2.1-or-later
gst_check_dep = dependency('gstreamer-check-1.0', version: gst_version, required: false)

# The parts that need no device are also tested on their own.
parts_dep = declare_dependency(
  sources: files(
    '../gst/steps/look/gstclcube.c',
    '../gst/steps/convolve/gstclmatrix.c',
    '../gst/plan/gstcltext.c',
    '../gst/engine/gstclload.c',
  ),
  include_directories: include_directories('../gst'),
  dependencies: [gst_dep, m_dep],
)

sanitizer_sources = get_option('b_sanitize') == 'thread' ? files('check/support/races.c') : []

subdir('examples')
if gst_check_dep.found()
  subdir('check')
endif
subdir('benchmarks')
subdir('fuzz')
