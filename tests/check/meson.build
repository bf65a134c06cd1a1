test_deps = [gst_check_dep, gst_base_dep, gst_video_dep, m_dep]
support = static_library(
  'support',
  'reference/canvas.c',
  'reference/colour.c',
  'reference/denoise.c',
  'reference/neighbours.c',
  'reference/reference.c',
  'support/lut.c',
  'support/picture.c',
  'support/pipeline.c',
  'support/rig.c',
  'support/system.c',
  dependencies: test_deps,
)

driver_dep = declare_dependency(
  sources: 'support/driver.c',
  dependencies: [opencl_dep.partial_dependency(compile_args: true), dependency('dl')],
)

# The overrides make a CPU take the paths of each kind of GPU.
paths = {
  'native': {},
  'discrete': {'GST_OPENCL_SHAPE': 'tiles', 'GST_OPENCL_TRANSFER': 'copy'},
  'integrated': {'GST_OPENCL_SHAPE': 'tiles', 'GST_OPENCL_TRANSFER': 'share'},
}
test_env = {
  'GST_PLUGIN_PATH': plugin_build_dir,
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  'XDG_CACHE_HOME': meson.current_build_dir() / 'cache',
  'DOCS': meson.project_source_root() / 'docs',
  'CK_VERBOSITY': 'normal',
}

if get_option('b_sanitize') != 'none'
  test_env += {
    # The plugin scanner has no sanitizer, so it cannot load the plugin.
    'GST_REGISTRY_FORK': 'no',
    'G_SLICE': 'always-malloc',
    # GCC's LeakSanitizer can crash on the thread-local storage of drivers.
    'ASAN_OPTIONS': 'fast_unwind_on_malloc=0:malloc_context_size=8:intercept_tls_get_addr=0',
    'LSAN_OPTIONS': 'suppressions=' + meson.current_source_dir() / 'leaks.supp',
    'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
    'TSAN_OPTIONS': 'ignore_noninstrumented_modules=1',
  }
endif
sanitizer_sources = get_option('b_sanitize') == 'thread' ? ['support/races.c'] : []

# Each is NAME.c. Keys, all optional: more 'dependencies', the
# 'paths' to run on, 'cases' to run side by side, and whether it is 'quick'
# enough to run under sanitizers too.
programs = {
  'steps': {
    'cases': ['denoise', 'light', 'balance', 'look', 'blur', 'sharpen', 'convolve', 'edges'],
  },
  'pictures': {},
  'sampler': {'quick': true},
  'convolution': {'dependencies': [parts_dep], 'paths': ['native'], 'quick': true},
  'cube': {'dependencies': [parts_dep, driver_dep], 'paths': ['native'], 'quick': true},
  'regions': {'dependencies': [driver_dep]},
  'kernel': {'dependencies': [driver_dep]},
  'chain': {'dependencies': [driver_dep], 'quick': true},
  'overlap': {'dependencies': [driver_dep], 'quick': true},
  'several': {'dependencies': [parts_dep, driver_dep], 'quick': true},
  'stream': {'dependencies': [dependency('gstreamer-controller-1.0')], 'quick': true},
  'memory': {
    'dependencies': [dependency('gstreamer-allocators-1.0')],
    'paths': paths.keys(),
    'quick': true,
  },
  'manual': {'paths': ['native']},
  'player': {},
  'live': {'dependencies': [driver_dep], 'quick': true},
  'device': {'dependencies': [driver_dep], 'paths': ['native']},
  'faults': {'dependencies': [driver_dep]},
  'stress': {'quick': true},
}

executables = {}
foreach name, program : programs
  executables += {
    name: executable(
      name,
      [name + '.c'] + sanitizer_sources,
      link_with: support,
      dependencies: test_deps + program.get('dependencies', []),
      export_dynamic: true,
    ),
  }
  foreach path : program.get('paths', ['native', 'discrete'])
    foreach case : program.get('cases', [''])
      test(
        ' '.join([name, case, 'on', path]).replace('  ', ' '),
        executables[name],
        depends: plugin,
        env: test_env + paths[path] + (case == '' ? {} : {'CK_RUN_CASE': case}),
        suite: [path] + (program.get('quick', false) ? ['quick'] : []),
        timeout: 1800,
      )
    endforeach
  endforeach
endforeach

if find_program('oclgrind', required: false).found()
  foreach shape, transfer : {'tiles': 'copy', 'strips': 'share'}
    test(
      'sampler in @0@ under Oclgrind'.format(shape),
      find_program('../../tools/under-oclgrind'),
      args: executables['sampler'],
      depends: plugin,
      env: test_env + {'GST_OPENCL_SHAPE': shape, 'GST_OPENCL_TRANSFER': transfer},
      suite: 'oclgrind',
      timeout: 1800,
    )
  endforeach
endif
