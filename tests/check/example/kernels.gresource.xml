<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/freedesktop/gstreamer/opencl/steps">
    <file>beside.cl</file>
    <file>mean.cl</file>
  </gresource>
</gresources>
