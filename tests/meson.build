gst_check_dep = dependency('gstreamer-check-1.0', version: gst_version, required: false)

if gst_check_dep.found()
  subdir('check')
endif
subdir('benchmarks')
