<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/freedesktop/gstreamer/opencl">
    <file>params.h</file>
    <file>maths.cl</file>
    <file>format.cl</file>
    <file>balance.cl</file>
    <file>steps.cl</file>
    <file>strips.cl</file>
    <file>quads.cl</file>
    <file>tiles.cl</file>
    <file>wideblur.cl</file>
  </gresource>
</gresources>
