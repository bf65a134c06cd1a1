/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A clfilter in a GstHarness, and the checks that most tests make with it. */

#pragma once

#include <gst/check/check.h>

#include "reference/reference.h"

#define FRAME_DURATION (GST_SECOND / 25)

typedef struct {
  GstElement *filter;
  GstHarness *harness;
  GstBus *bus;
  GstVideoInfo info;
  gchar *description; /* of the settings, for failure messages */
} Rig;

/* The formats that the device reads and writes, the common ones first. */
#define N_COMMON_FORMATS 30
#define N_FORMATS 55
extern const gchar *const formats[N_FORMATS];

/* Adds a test case with time enough to build programs. */
TCase *add_case (Suite *suite, const gchar *name);

/* Building programs is what takes time, so the paths share out a loop that
 * builds many: TEST_SHARE says which of TEST_SHARES parts is this run's. With
 * another offset, a path gets other indices. */
#define add_shared_loop_test(tcase, test, count, offset) \
  for (gint index = 0; index < (gint) (count); index++)  \
    if (is_in_share (index + (offset)))                  \
  tcase_add_loop_test (tcase, test, index, index + 1)
gboolean is_in_share (guint index);

/* The format, or the one that it is paired with in formats: whichever steps.c
 * has built on this path. */
const gchar *get_built_format (const gchar *name);

/* Whether this run is of the whole product of formats, steps and paths. */
gboolean is_full_run (void);

/* Before the first OpenCL call: makes PoCL offer two devices. */
void use_two_devices (void);

/* Before the first GL context: makes it need no display. */
void use_headless_gl (void);

/* properties is "name=value ...", quoted as for a shell. */
void set_properties (GstElement *element, const gchar *properties);

/* In the NULL state, with a bus of its own. */
GstElement *make_element (const gchar *name, const gchar *properties);
GstElement *make_filter (const gchar *properties);

/* Also empties its bus, where messages would keep it alive. */
void stop_element (GstElement *element);

/* From the environment. */
guint read_number (const gchar *variable, guint fallback);

guint64 get_stat (GstElement *filter, const gchar *name);

/* Of an error or a warning. */
const gchar *get_text (GstMessage *message);

/* Drops messages up to the first of these types, and returns that or NULL. */
GstMessage *pop_message (GstBus *bus, GstMessageType types);

/* Takes the only message of this type, and checks that its text has part. */
void assert_one_message (GstBus *bus, GstMessageType type, const gchar *part);
void assert_no_message (GstBus *bus, GstMessageType types);

/* Playing, behind a source that is not live. */
Rig *rig_new (const gchar *properties);
Rig *rig_new_for (const gchar *name, const gchar *properties);

/* Also checks that no error or warning is left on the bus. */
void rig_free (Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Rig, rig_free)

/* Sets these properties, and all other controls to their defaults. */
void rig_configure (Rig *rig, const gchar *properties);

/* fields is NULL or more of the caps, such as "colorimetry=bt601". */
void rig_set_caps (Rig *rig, const gchar *format, gint width, gint height,
    const gchar *fields);

/* Takes input, and returns the picture that comes out. */
Picture *rig_filter (Rig *rig, GstBuffer *input);

/* Filters a pattern, and compares the result with the reference. */
void rig_check (Rig *rig, Pattern pattern, Layout layout, guint32 seed);

/* A frame whose number gives its noise, offset and timestamp. */
GstBuffer *make_numbered (const GstVideoInfo *info, guint number);
void rig_push_numbered (Rig *rig, guint number);

/* These check a frame against the reference for the filter's present settings;
 * the first, only its pixels. */
void assert_noise (GstElement *filter, const GstVideoInfo *info,
    GstBuffer *buffer, guint seed);
void assert_numbered (GstElement *filter, const GstVideoInfo *info,
    GstBuffer *buffer, guint number);
void rig_expect_numbered (Rig *rig, guint number);

/* Returns once all frames have come out. */
void rig_drain (Rig *rig);
void rig_flush (Rig *rig);
