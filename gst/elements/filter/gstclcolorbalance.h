/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GstColorBalance, for an element that has videobalance's four properties. */

#pragma once

#include <gst/video/colorbalance.h>

void gst_cl_color_balance_interface_init (GstColorBalanceInterface *iface);

/* Call this from the element's instance init. */
void gst_cl_color_balance_add_channels (GstColorBalance *balance);

/* Emits "value-changed" if the property that changed is a channel. */
void gst_cl_color_balance_announce (
    GstColorBalance *balance, const GParamSpec *pspec);
