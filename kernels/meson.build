# SPDX-License-Identifier: LGPL-2.1-or-later
kernel_files = [
  'bitmask.cl',
  'blocks.cl',
  'convertitems.cl',
  'convertstrips.cl',
  'dct.cl',
  'feather.cl',
  'format.cl',
  'mask.cl',
  'maths.cl',
  'means.cl',
  'measure/buffers.h',
  'measure/cells.cl',
  'measure/common.cl',
  'measure/follow.cl',
  'measure/light.cl',
  'measure/noise.cl',
  'measure/patches.cl',
  'measure/totals.cl',
  'neighbours.cl',
  'pass.h',
  'quads.cl',
  'samples.cl',
  'second.cl',
  'second.h',
  'secondlight.cl',
  'secondmask.cl',
  'shape.cl',
  'strips.cl',
  'taps.cl',
  'temporal.cl',
  'tiles.cl',
  'tonemap.cl',
  'tonemap.h',
]
foreach step : steps
  kernel_files += 'steps/@0@.cl'.format(step)
endforeach

kernel_resources = import('gnome').compile_resources(
  'gstclkernels',
  configure_file(
    input: 'kernels.gresource.xml.in',
    output: 'kernels.gresource.xml',
    configuration: {'FILES': '<file>' + '</file><file>'.join(kernel_files) + '</file>'},
  ),
  source_dir: meson.current_source_dir(),
  c_name: 'gst_cl_kernels',
  extra_args: ['--internal'],
)
