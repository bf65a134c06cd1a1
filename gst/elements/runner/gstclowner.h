/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a runner and its parts know of the element that owns them. */

#pragma once

#include <gst/gst.h>

typedef struct {
  GstElement *element;
  GstDebugCategory *category;
  /* The output's segment. It may change only while no frame is in flight. */
  const GstSegment *segment;

  /* Frames are pushed on this pad, from its task. An element whose base class
   * has that task gives a function to push with instead. */
  GstPad *pad;
  GstFlowReturn (*push) (GstElement *element, GstBuffer *buffer);

  /* Optional. It is called each time before the runner looks for a frame's
   * plans, and may change the request's settings and ports. */
  GstFlowReturn (*negotiate) (GstElement *element);
} GstClOwner;

#define GST_CL_OWNER_LOG(owner, ...) \
  GST_CAT_INFO_OBJECT ((owner)->category, (owner)->element, __VA_ARGS__)
