kernel_resources = import('gnome').compile_resources(
  'gstclkernels',
  'kernels.gresource.xml',
  c_name: 'gst_cl_kernels',
  extra_args: ['--internal'],
)
