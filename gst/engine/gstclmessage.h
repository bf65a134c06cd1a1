/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the plugin and its compiler process send each other over a socket. */

#pragma once

#include <glib.h>

typedef enum {
  GST_CL_MESSAGE_NONE,      /* the other side has gone */
  GST_CL_MESSAGE_REQUEST,   /* see gstclkernels.h */
  GST_CL_MESSAGE_COMPILING, /* the device is open; one of the next follows */
  GST_CL_MESSAGE_BINARY,
  GST_CL_MESSAGE_COMPILE_ERROR, /* with its text */
  GST_CL_MESSAGE_UNABLE,        /* for a reason other than the source */
} GstClMessageType;

/* Reports no failure: the receiver sees that as the end of the messages. */
void gst_cl_message_send (
    gint socket, GstClMessageType type, gconstpointer data, gsize size);

/* Frees the old contents, and gives those of the next message. */
GstClMessageType gst_cl_message_receive (gint socket, GBytes **contents);
