gst_check_dep = dependency('gstreamer-check-1.0', version: gst_version, required: false)

# The readers of users' text are also tested on their own.
parsers_dep = declare_dependency(
  sources: files('../gst/effects/gstclmatrix.c'),
  include_directories: include_directories('../gst'),
  dependencies: [gst_dep, m_dep],
)

if gst_check_dep.found()
  subdir('check')
endif
subdir('benchmarks')
