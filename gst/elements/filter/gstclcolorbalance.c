/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclcolorbalance.h"

#include <math.h>

/* A channel runs this far each way, while its property moves by 1. */
#define REACH 1000

#define CHANNELS_KEY "GstClColorBalanceChannels"

static const struct {
  const gchar *label, *property;
  gdouble neutral;
} controls[] = {
  { "HUE", "hue", 0 },
  { "SATURATION", "saturation", 1 },
  { "BRIGHTNESS", "brightness", 0 },
  { "CONTRAST", "contrast", 1 },
};

static gint
find_control (const GstColorBalanceChannel *channel)
{
  for (guint i = 0; i < G_N_ELEMENTS (controls); i++) {
    if (g_ascii_strcasecmp (channel->label, controls[i].label) == 0)
      return (gint) i;
  }
  return -1;
}

static const GList *
list_channels (GstColorBalance *balance)
{
  return g_object_get_data (G_OBJECT (balance), CHANNELS_KEY);
}

static void
set_value (
    GstColorBalance *balance, GstColorBalanceChannel *channel, gint value)
{
  gint i = find_control (channel);

  g_return_if_fail (i >= 0);
  g_object_set (balance, controls[i].property,
      controls[i].neutral + (gdouble) CLAMP (value, -REACH, REACH) / REACH,
      NULL);
}

static gint
get_value (GstColorBalance *balance, GstColorBalanceChannel *channel)
{
  gint i = find_control (channel);
  gdouble value;

  g_return_val_if_fail (i >= 0, 0);
  g_object_get (balance, controls[i].property, &value, NULL);
  return (gint) lround ((value - controls[i].neutral) * REACH);
}

static GstColorBalanceType
get_balance_type (GstColorBalance *balance)
{
  return GST_COLOR_BALANCE_HARDWARE;
}

void
gst_cl_color_balance_interface_init (GstColorBalanceInterface *iface)
{
  iface->list_channels = list_channels;
  iface->set_value = set_value;
  iface->get_value = get_value;
  iface->get_balance_type = get_balance_type;
}

static void
free_channels (gpointer channels)
{
  g_list_free_full (channels, g_object_unref);
}

void
gst_cl_color_balance_add_channels (GstColorBalance *balance)
{
  GList *channels = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (controls); i++) {
    GstColorBalanceChannel *channel =
        g_object_new (GST_TYPE_COLOR_BALANCE_CHANNEL, NULL);

    channel->label = g_strdup (controls[i].label);
    channel->min_value = -REACH;
    channel->max_value = REACH;
    channels = g_list_append (channels, channel);
  }
  g_object_set_data_full (
      G_OBJECT (balance), CHANNELS_KEY, channels, free_channels);
}

void
gst_cl_color_balance_announce (
    GstColorBalance *balance, const GParamSpec *pspec)
{
  for (const GList *link = list_channels (balance); link; link = link->next) {
    GstColorBalanceChannel *channel = link->data;

    if (g_ascii_strcasecmp (channel->label, pspec->name) == 0)
      gst_color_balance_value_changed (
          balance, channel, get_value (balance, channel));
  }
}
