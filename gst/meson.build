# SPDX-License-Identifier: LGPL-2.1-or-later
engine_sources = files(
  'engine/gstclbox.c',
  'engine/gstclboxes.c',
  'engine/gstclbuild.c',
  'engine/gstclcompiler.c',
  'engine/gstcldetections.c',
  'engine/gstcldiskcache.c',
  'engine/gstclexecutor.c',
  'engine/gstclexternal.c',
  'engine/gstclframe.c',
  'engine/gstclgeometry.c',
  'engine/gstclhostframe.c',
  'engine/gstcljob.c',
  'engine/gstclkernels.c',
  'engine/gstclload.c',
  'engine/gstclmapping.c',
  'engine/gstclmessage.c',
  'engine/gstclmetas.c',
  'engine/gstclmove.c',
  'engine/gstclorigin.c',
  'engine/gstclprogram.c',
  'engine/gstclqueue.c',
  'engine/gstclrepacker.c',
  'engine/gstclsecond.c',
  'engine/gstcltable.c',
  'engine/gstcltransfer.c',
  'engine/gstclwrappedbuffer.c',
)

plugin_sources = files(
  'elements/gstclallocation.c',
  'elements/gstclattach.c',
  'elements/gstclbasefilter.c',
  'elements/gstclbasetransfer.c',
  'elements/gstclcaps.c',
  'elements/gstclcolorbalance.c',
  'elements/gstclcombiner.c',
  'elements/gstclcombinermain.c',
  'elements/gstclcombinersecond.c',
  'elements/gstclcombinerseek.c',
  'elements/gstclcontext.c',
  'elements/gstclconvertcaps.c',
  'elements/gstclconvertscale.c',
  'elements/gstcldownload.c',
  'elements/gstclfilter.c',
  'elements/gstclkernel.c',
  'elements/gstcloutputqueue.c',
  'elements/gstclpreset.c',
  'elements/gstclpresetfile.c',
  'elements/gstclpresetvalue.c',
  'elements/gstclproperties.c',
  'elements/gstclsecondstream.c',
  'elements/gstcltimeline.c',
  'elements/gstclstats.c',
  'elements/gstclupload.c',
  'interop/gstclforeign.c',
  'interop/gstclsharing.c',
  'plugin.c',
  'steps/gstclbitmap.c',
  'steps/gstclbitmask.c',
  'steps/gstclcolorimetry.c',
  'steps/gstclcube.c',
  'steps/gstclfeather.c',
  'steps/gstclformat.c',
  'steps/gstclheldboxes.c',
  'steps/gstclmatrix.c',
  'steps/gstclpass.c',
  'steps/gstclplan.c',
  'steps/gstclplanner.c',
  'steps/gstclresampler.c',
  'steps/gstclsamples.c',
  'steps/gstclsecondview.c',
  'steps/gstclsettings.c',
  'steps/gstclshapes.c',
  'steps/gstclsoftmask.c',
  'steps/gstclsource.c',
  'steps/gstclstate.c',
  'steps/gstcltemporal.c',
  'steps/gstcltext.c',
  'steps/gstcltonemap.c',
  'steps/gstclusercode.c',
  'steps/gstclwindows.c',
)
if gl_dep.found()
  plugin_sources += files('interop/gstclgl.c', 'interop/gstclglsharing.c')
endif
if gl_dep.found() or cuda_dep.found()
  plugin_sources += files('interop/gstclcudadriver.c')
endif
if cuda_dep.found()
  plugin_sources += files('interop/gstclcuda.c', 'interop/gstclcudasharing.c')
endif
if gst_dep.version().version_compare('>= 1.24')
  plugin_sources += files('interop/gstcldmabuf.c')
endif
foreach step : steps
  plugin_sources += files('steps/gstcl@0@.c'.format(step))
endforeach

# GStreamer does not look under /usr/local, the default prefix.
if get_option('prefix') == '/usr/local'
  plugin_dir = gst_dep.get_variable('pluginsdir')
else
  plugin_dir = get_option('libdir') / 'gstreamer-1.0'
endif

compiler_name = 'gst-opencl-compiler'
compiler_dir = get_option('prefix') / get_option('libexecdir') / 'gstreamer-1.0'

# The loader need not know the prefix, or have been told of the library.
library_dir = get_option('prefix') / get_option('libdir')

engine_deps = [library_dep, gio_dep, m_dep, analytics_dep]
engine_dep = declare_dependency(
  link_with: static_library(
    'engine',
    engine_sources,
    c_args: [
      '-DCOMPILER_NAME="@0@"'.format(compiler_name),
      '-DCOMPILER_DIR="@0@"'.format(compiler_dir),
    ],
    dependencies: engine_deps,
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: include_directories('.'),
  dependencies: engine_deps,
)

compiler = executable(
  compiler_name,
  'compiler.c',
  dependencies: engine_dep,
  install: true,
  install_dir: compiler_dir,
  install_rpath: library_dir,
)

plugin = shared_module(
  'gstopencl',
  plugin_sources,
  kernel_resources,
  c_args: [
    '-DGSTREAMER_DATA_DIR="@0@"'.format(gst_dep.get_variable('prefix') / 'share'),
    '-DPACKAGE="@0@"'.format(meson.project_name()),
    '-DPACKAGE_ORIGIN="@0@"'.format(get_option('package-origin')),
    '-DVERSION="@0@"'.format(meson.project_version()),
  ],
  include_directories: [include_directories('../kernels'), cuda_headers],
  dependencies: [engine_dep, gst_base_dep, gmodule_dep, gl_dep, cuda_dep],
  link_depends: compiler,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugin_dir,
  install_rpath: library_dir,
)
plugin_build_dir = meson.current_build_dir()

meson.add_devenv({'GST_PLUGIN_PATH': plugin_build_dir}, method: 'prepend')
summary('Plugin directory', plugin_dir)
summary('Reads analytics detections', analytics_dep.found(), bool_yn: true)
summary('Takes and gives CUDA memory', cuda_dep.found(), bool_yn: true)
summary('Takes and gives GL memory', gl_dep.found(), bool_yn: true)
