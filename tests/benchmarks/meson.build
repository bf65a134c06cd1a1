# SPDX-License-Identifier: LGPL-2.1-or-later
benchmark_deps = [gst_video_dep, opencl_dep, m_dep, dependency('dl')]
measuring = static_library(
  'measuring',
  'cases.c',
  'chart.c',
  'feeder.c',
  'libyuv.c',
  'peers.c',
  c_args: '-DOPENCV_SCRIPT="@0@"'.format(meson.current_source_dir() / 'opencv.py'),
  dependencies: benchmark_deps,
)

foreach name : ['throughput', 'live', 'startup', 'stalls', 'sizes', 'storage', 'dct4', 'soak', 'sharing']
  benchmark(
    name,
    executable(name, name + '.c', link_with: measuring, dependencies: benchmark_deps),
    depends: plugin,
    env: {'GST_PLUGIN_PATH': plugin_build_dir},
    workdir: meson.project_source_root(),
    timeout: 0,
    verbose: true,
  )
endforeach
