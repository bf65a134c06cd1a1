/* A user's kernel with its parameters, as clkernel's properties give them at
 * one instant. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

typedef struct {
  gchar *code, *name;   /* reference-counted strings; NULL if there is none */
  GstStructure *params; /* or NULL */
} GstClScript;

/* Reads the file if there is a location, and else checks the source. With
 * neither, the script has no code. A failure leaves the script as it was. */
gboolean gst_cl_script_load (GstClScript *script, const gchar *location,
    const gchar *source, GError **error);

/* params may be NULL. A failure leaves the script as it was. */
gboolean gst_cl_script_set_params (
    GstClScript *script, const GstStructure *params, GError **error);

/* Gives the script's parameters the values that other has for them. */
void gst_cl_script_follow_values (
    GstClScript *script, const GstClScript *other);

/* Both release what they replace in target. */
void gst_cl_script_copy_code (GstClScript *target, const GstClScript *source);
void gst_cl_script_copy (GstClScript *target, const GstClScript *source);
void gst_cl_script_clear (GstClScript *script);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstClScript, gst_cl_script_clear)

G_END_DECLS
