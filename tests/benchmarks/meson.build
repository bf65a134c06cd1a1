benchmarks = {
  'throughput': ['peers.c'],
  'live': [],
  'soak': [],
}

foreach name, sources : benchmarks
  program = executable(
    name,
    name + '.c',
    'feeder.c',
    sources,
    dependencies: [gst_video_dep, opencl_dep, m_dep],
  )
  benchmark(
    name,
    program,
    depends: plugin,
    env: {'GST_PLUGIN_PATH': plugin_build_dir},
    timeout: 0,
    verbose: true,
  )
endforeach
