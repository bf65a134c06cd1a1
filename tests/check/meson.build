# SPDX-License-Identifier: LGPL-2.1-or-later
test_deps = [gst_check_dep, gst_base_dep, gst_video_dep, m_dep]
allocators_dep = dependency('gstreamer-allocators-1.0')
support = static_library(
  'support',
  'reference/canvas.c',
  'reference/coding.c',
  'reference/colour.c',
  'reference/conversion.c',
  'reference/denoise.c',
  'reference/fields.c',
  'reference/hiding.c',
  'reference/mask.c',
  'reference/neighbours.c',
  'reference/overlay.c',
  'reference/reference.c',
  'reference/temporal.c',
  'reference/warp.c',
  'support/combiner.c',
  'support/converter.c',
  'support/deinterlacer.c',
  'support/lut.c',
  'support/measured.c',
  'support/overlay.c',
  'support/picture.c',
  'support/pipeline.c',
  'support/pool.c',
  'support/rig.c',
  'support/scene.c',
  'support/stage.c',
  'support/system.c',
  'support/warper.c',
  override_options: ['optimization=3'],
  dependencies: test_deps,
)

opencl_headers_dep = opencl_dep.partial_dependency(compile_args: true)
driver_dep = declare_dependency(
  link_whole: static_library(
    'driver',
    'support/driver.c',
    'support/quirks.c',
    dependencies: [gst_dep, opencl_headers_dep],
  ),
  dependencies: [opencl_headers_dep, dependency('dl')],
)

example_kernels = import('gnome').compile_resources(
  'examplekernels',
  'example/kernels.gresource.xml',
  source_dir: 'example',
)

# The overrides make a CPU take the paths of each kind of GPU.
paths = {
  'native': {'TEST_SHARE': '0'},
  'discrete': {'TEST_SHARE': '1', 'GST_OPENCL_SHAPE': 'tiles', 'GST_OPENCL_TRANSFER': 'copy'},
  'integrated': {'TEST_SHARE': '1', 'GST_OPENCL_SHAPE': 'tiles', 'GST_OPENCL_TRANSFER': 'map'},
}
test_env = {
  'GST_PLUGIN_PATH': plugin_build_dir,
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  'XDG_CACHE_HOME': meson.current_build_dir() / 'cache',
  'XDG_DATA_HOME': meson.current_build_dir() / 'data',
  'DOCS': meson.project_source_root() / 'docs',
  'BRIGHTEST': brightest.full_path(),
  'CK_VERBOSITY': 'normal',
  # It slows the drivers' compilers, and the sanitizers check memory.
  'MALLOC_PERTURB_': '0',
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
    # By default ThreadSanitizer waits a second at the exit of each test case.
    'TSAN_OPTIONS': 'ignore_noninstrumented_modules=1:atexit_sleep_ms=50',
  }
endif

# The slowest come first. Keys, all optional: the 'main' file if it is not NAME.c,
# more 'sources' and 'dependencies', the 'paths' to run on, and more 'suites':
# 'quick' enough to run under sanitizers, and 'pictures' for what a driver's
# compiler can get wrong.
programs = {
  'steps': {'suites': ['pictures']},
  'conversions': {'suites': ['pictures']},
  'pictures': {'suites': ['pictures']},
  'colours': {'suites': ['pictures']},
  'regions': {'dependencies': [driver_dep], 'suites': ['pictures']},
  'masks': {'dependencies': [driver_dep], 'suites': ['pictures']},
  'kernel': {'dependencies': [driver_dep], 'suites': ['pictures']},
  'temporal': {'suites': ['pictures']},
  'camera': {'suites': ['pictures']},
  'exposure': {'suites': ['pictures']},
  'inputs': {'dependencies': [driver_dep], 'suites': ['pictures']},
  'overlays': {'dependencies': [driver_dep], 'suites': ['pictures']},
  'deinterlace': {'paths': paths.keys(), 'suites': ['pictures']},
  'warp': {'suites': ['pictures']},
  'stabilize': {},
  'recipes': {'paths': ['native'], 'suites': ['pictures']},
  'secrets': {},
  'hostformats': {'suites': ['pictures']},
  'seeks': {'paths': ['native'], 'suites': ['quick']},
  'branches': {'paths': ['native']},
  'warper': {
    'dependencies': [dependency('gstreamer-controller-1.0')],
    'paths': ['native'],
    'suites': ['quick'],
  },
  'warpboxes': {'paths': ['native'], 'suites': ['quick']},
  'fields': {'suites': ['quick']},
  'ages': {'suites': ['quick']},
  'metas': {'paths': ['native'], 'suites': ['quick']},
  'encoders': {'paths': ['native'], 'suites': ['quick']},
  'compiler': {'paths': ['native']},
  'hiding': {'dependencies': [driver_dep], 'suites': ['quick']},
  'combiner': {'paths': paths.keys(), 'suites': ['quick']},
  'presets': {'paths': ['native'], 'suites': ['quick']},
  'faults': {'dependencies': [driver_dep]},
  'manual': {'paths': ['native']},
  'sampler': {'suites': ['quick', 'pictures']},
  'player': {},
  'device': {'dependencies': [driver_dep], 'paths': ['native']},
  'drivers': {'dependencies': [driver_dep], 'paths': ['native'], 'suites': ['quick']},
  'convolution': {'dependencies': [parts_dep], 'paths': ['native'], 'suites': ['quick']},
  'cube': {'dependencies': [parts_dep, driver_dep], 'paths': ['native'], 'suites': ['quick']},
  'live': {'dependencies': [driver_dep], 'suites': ['quick']},
  'builds': {'dependencies': [driver_dep], 'paths': ['native'], 'suites': ['quick']},
  'engine': {'dependencies': [engine_dep], 'paths': paths.keys(), 'suites': ['quick']},
  'runner': {
    'sources': ['example/elements.c', 'example/gstclbeside.c', example_kernels],
    'dependencies': [elements_dep],
    'suites': ['quick', 'pictures'],
  },
  'stress': {'paths': paths.keys(), 'suites': ['quick']},
  'several': {'dependencies': [parts_dep, driver_dep], 'suites': ['quick']},
  'stream': {'dependencies': [dependency('gstreamer-controller-1.0')], 'suites': ['quick']},
  'memory': {
    'dependencies': [allocators_dep, driver_dep],
    'paths': paths.keys(),
    'suites': ['quick'],
  },
  'chain': {'dependencies': [driver_dep], 'paths': paths.keys(), 'suites': ['quick', 'pictures']},
  'overlap': {'dependencies': [driver_dep], 'paths': paths.keys(), 'suites': ['quick']},
  'boxes': {'dependencies': [analytics_dep], 'paths': paths.keys(), 'suites': ['quick', 'pictures']},
  'negotiation': {
    'dependencies': [dependency('gstreamer-controller-1.0'), analytics_dep],
    'suites': ['quick'],
  },
  'caps': {'paths': ['native'], 'suites': ['quick', 'pictures']},
  'library': {'dependencies': [library_dep, driver_dep], 'paths': paths.keys(), 'suites': ['quick']},
  # tools/check-driver runs it.
  'report': {'paths': []},
}
if gl_dep.found()
  programs += {'gl': {'sources': ['support/mesa.c'], 'paths': paths.keys(), 'suites': ['quick']}}
endif
if gl_dep.found() or cuda_dep.found()
  sharing_dep = declare_dependency(
    sources: 'support/mesa.c',
    compile_args: '-DSHARES_MEMORY=1',
    include_directories: cuda_headers,
    dependencies: [gl_dep, cuda_dep],
  )
  # Loaded with the program, it is the one that GStreamer and the plugin open.
  imitated_cuda = shared_library(
    'cuda',
    'support/nvidiacuda.c',
    soversion: '1',
    include_directories: cuda_headers,
    dependencies: gst_dep,
  )
  imitation_dep = declare_dependency(
    sources: 'support/nvidia.c',
    compile_args: '-DIS_IMITATED',
    link_with: imitated_cuda,
    dependencies: [sharing_dep, opencl_dep, dependency('dl')],
  )
  programs += {
    'sharing': {'dependencies': [imitation_dep], 'suites': ['quick', 'pictures']},
    'stress-sharing': {'main': 'stress.c', 'dependencies': [imitation_dep], 'suites': ['quick']},
    # For a machine with NVIDIA's own drivers.
    'sharing-nvidia': {'main': 'sharing.c', 'dependencies': [sharing_dep], 'paths': []},
    'stress-nvidia': {'main': 'stress.c', 'dependencies': [sharing_dep], 'paths': []},
  }
endif
if gst_dep.version().version_compare('>= 1.24')
  programs += {
    'dmabuf': {'dependencies': [allocators_dep], 'paths': paths.keys(), 'suites': ['quick', 'pictures']},
  }
endif

executables = {}
foreach name, program : programs
  executables += {
    name: executable(
      name,
      [program.get('main', name + '.c')] + program.get('sources', []) + sanitizer_sources,
      link_with: support,
      dependencies: test_deps + program.get('dependencies', []),
      export_dynamic: true,
    ),
  }
  program_paths = program.get('paths', ['native', 'discrete'])
  foreach path : program_paths
    suites = program.get('suites', [])
    # Mesa's compiler is slow and its devices run tiles, so there a slow program
    # runs on the native path, in strips, only if it has no other.
    if 'pictures' in suites and (path != 'native' or 'quick' in suites or program_paths == ['native'])
      suites += 'mesa'
    endif
    test(
      '@0@ on @1@'.format(name, path),
      executables[name],
      depends: [plugin, brightest],
      env: test_env + paths[path],
      suite: [path] + suites,
      timeout: 3600,
    )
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
      timeout: 3600,
    )
  endforeach
endif
