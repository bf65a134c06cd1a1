# SPDX-License-Identifier: LGPL-2.1-or-later
engine_sources = files(
  'engine/gstclbuild.c',
  'engine/gstclcompiler.c',
  'engine/gstclcompute.c',
  'engine/gstcldiskcache.c',
  'engine/gstclexecutor.c',
  'engine/gstclexternal.c',
  'engine/gstclframe.c',
  'engine/gstclhostframe.c',
  'engine/gstcljob.c',
  'engine/gstclkernels.c',
  'engine/gstclload.c',
  'engine/gstclmessage.c',
  'engine/gstclmove.c',
  'engine/gstclprogram.c',
  'engine/gstclqueue.c',
  'engine/gstclrepacker.c',
  'engine/gstcltable.c',
  'engine/gstcltransfer.c',
  'engine/gstclwrappedbuffer.c',
  'video/gstclbox.c',
  'video/gstclboxes.c',
  'video/gstclcolorimetry.c',
  'video/gstcldetections.c',
  'video/gstclellipse.c',
  'video/gstclformat.c',
  'video/gstclgeometry.c',
  'video/gstclhomography.c',
  'video/gstclimage.c',
  'video/gstcllens.c',
  'video/gstclmapping.c',
  'video/gstclmetas.c',
  'video/gstclorigin.c',
  'video/gstcloverlays.c',
  'video/gstclpicture.c',
  'video/gstclresampler.c',
  'video/gstclsecond.c',
  'video/gstcltonemap.c',
  'video/gstclview.c',
  'video/gstclwarpmap.c',
)

plugin_sources = files(
  'elements/combiner/gstclattach.c',
  'elements/combiner/gstclcombiner.c',
  'elements/combiner/gstclcombinermain.c',
  'elements/combiner/gstclcombinersecond.c',
  'elements/combiner/gstclcombinerseek.c',
  'elements/combiner/gstclsecondstream.c',
  'elements/combiner/gstcltimeline.c',
  'elements/convertscale/gstclconvertcaps.c',
  'elements/convertscale/gstclconvertscale.c',
  'elements/convertscale/gstcloverlaycaps.c',
  'elements/deinterlace/gstcldeinterlacer.c',
  'elements/deinterlace/gstclfieldcaps.c',
  'elements/deinterlace/gstclfieldmetas.c',
  'elements/deinterlace/gstclfieldqueue.c',
  'elements/filter/gstclcolorbalance.c',
  'elements/filter/gstclfilter.c',
  'elements/gstclbasefilter.c',
  'elements/gstclbaseframes.c',
  'elements/gstclbasenegotiation.c',
  'elements/gstclbasetransfer.c',
  'elements/gstclcaps.c',
  'elements/gstcldownload.c',
  'elements/gstcleditor.c',
  'elements/gstclkernel.c',
  'elements/gstclproperties.c',
  'elements/gstcltexts.c',
  'elements/gstclupload.c',
  'elements/preset/gstclpreset.c',
  'elements/preset/gstclpresetfile.c',
  'elements/preset/gstclpresetvalue.c',
  'elements/runner/gstclallocation.c',
  'elements/runner/gstclcontext.c',
  'elements/runner/gstcloutputqueue.c',
  'elements/runner/gstclreports.c',
  'elements/runner/gstclrunner.c',
  'elements/runner/gstclstats.c',
  'elements/warp/gstclstabilizer.c',
  'elements/warp/gstclwarpcaps.c',
  'elements/warp/gstclwarper.c',
  'interop/gstclforeign.c',
  'interop/gstclsharing.c',
  'plan/gstclbinding.c',
  'plan/gstclcode.c',
  'plan/gstclhistory.c',
  'plan/gstcllayers.c',
  'plan/gstclloops.c',
  'plan/gstclnumbers.c',
  'plan/gstclpass.c',
  'plan/gstclplan.c',
  'plan/gstclplanner.c',
  'plan/gstclsettings.c',
  'plan/gstclsignature.c',
  'plan/gstclsource.c',
  'plan/gstclstate.c',
  'plan/gstcltaps.c',
  'plan/gstcltext.c',
  'steps/convert/gstclconvertshape.c',
  'steps/convert/gstclconverttaps.c',
  'steps/convolve/gstclmatrix.c',
  'steps/denoise/gstcldct.c',
  'steps/denoise/gstcltemporal.c',
  'steps/look/gstclcube.c',
  'steps/motion/gstclcameramove.c',
  'steps/motion/gstclcamerapath.c',
  'steps/motion/gstclconsensus.c',
  'steps/overlay/gstclsprites.c',
  'steps/regions/gstclbitmap.c',
  'steps/regions/gstclbitmask.c',
  'steps/regions/gstclfeather.c',
  'steps/regions/gstclheldboxes.c',
  'steps/regions/gstclsoftmask.c',
  'steps/regions/gstclwindows.c',
  'steps/userkernel/gstclusercode.c',
  'steps/userkernel/gstcluserpictures.c',
  'steps/warp/gstclwarplens.c',
  'steps/warp/gstclwarpplane.c',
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
  folder = import('fs').is_dir('steps' / step) ? 'steps' / step : 'steps'
  plugin_sources += files(folder / 'gstcl@0@.c'.format(step))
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
    include_directories: include_directories('../kernels'),
    dependencies: engine_deps,
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: include_directories('.', '../kernels'),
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

# Tests build elements of their own from it.
elements_deps = [engine_dep, gst_base_dep, gmodule_dep, gl_dep, cuda_dep]
elements_dep = declare_dependency(
  link_whole: static_library(
    'elements',
    plugin_sources,
    kernel_resources,
    c_args: '-DGSTREAMER_DATA_DIR="@0@"'.format(gst_dep.get_variable('prefix') / 'share'),
    include_directories: cuda_headers,
    dependencies: elements_deps,
    gnu_symbol_visibility: 'hidden',
  ),
  dependencies: elements_deps,
)

plugin = shared_module(
  'gstopencl',
  'plugin.c',
  c_args: [
    '-DPACKAGE="@0@"'.format(meson.project_name()),
    '-DPACKAGE_ORIGIN="@0@"'.format(get_option('package-origin')),
    '-DVERSION="@0@"'.format(meson.project_version()),
  ],
  dependencies: elements_dep,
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
