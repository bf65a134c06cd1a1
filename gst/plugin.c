/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/gstclbasefilter.h"
#include "engine/gstclcompiler.h"

/* No OpenCL call belongs here: the registry loads plugins on machines that
 * have no driver, and in processes that go on to fork. */
static gboolean
plugin_init (GstPlugin *plugin)
{
  GST_DEBUG_CATEGORY_INIT (gst_cl_debug, "opencl", 0, "OpenCL devices");
  gst_cl_compiler_locate (gst_plugin_get_filename (plugin));

  return GST_ELEMENT_REGISTER (clfilter, plugin) &&
      GST_ELEMENT_REGISTER (clkernel, plugin) &&
      GST_ELEMENT_REGISTER (clconvertscale, plugin) &&
      GST_ELEMENT_REGISTER (cldeinterlace, plugin) &&
      GST_ELEMENT_REGISTER (clwarp, plugin) &&
      GST_ELEMENT_REGISTER (clcombiner, plugin) &&
      GST_ELEMENT_REGISTER (clupload, plugin) &&
      GST_ELEMENT_REGISTER (cldownload, plugin);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, opencl,
    "Video filters that run on OpenCL devices", plugin_init, VERSION, "LGPL",
    PACKAGE, PACKAGE_ORIGIN)
