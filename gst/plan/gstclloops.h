/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The host's side of kernels/loops: the kernels that run a pass's steps over
 * blocks or units, cut into strips or tiles that suit the device and the taps.
 */

#pragma once

#include "gstcltaps.h"

/* For the set_up of a step that works on pixels: its NAME_blocks() finds the
 * binding in its inputs_t, under the binding's name. */
void gst_cl_pass_add_input (GstClPass *pass, const GstClBinding *binding);

/* Once the pass's steps are set up. */
void gst_cl_loops_add_kernels (GstClPass *pass);

/* Appends the #defines that the pass's loop needs. */
void gst_cl_loops_define (const GstClPass *pass, GString *source);

/* Runs the loop over the pass's selection. */
void gst_cl_loops_dispatch (GstClPass *pass);
