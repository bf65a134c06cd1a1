/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclsignature.h"

#define MEMBER(type, name)             \
  {                                    \
#name, G_STRUCT_OFFSET(type, name) \
  }

typedef struct {
  const gchar *name;
  glong offset;
} Member;

static const Member component_members[] = {
  MEMBER (GstClComponent, plane),
  MEMBER (GstClComponent, step),
  MEMBER (GstClComponent, first_bit),
  MEMBER (GstClComponent, n_bits),
};

#define N_SUBSAMPLING_MEMBERS 2

static const Member format_members[] = {
  MEMBER (GstClFormat, x_shift),
  MEMBER (GstClFormat, y_shift),
  MEMBER (GstClFormat, depth),
  MEMBER (GstClFormat, shift),
  MEMBER (GstClFormat, fraction),
  MEMBER (GstClFormat, word_size),
  MEMBER (GstClFormat, is_rgb),
  MEMBER (GstClFormat, has_alpha),
  MEMBER (GstClFormat, is_big_endian),
  MEMBER (GstClFormat, is_v210),
};

gchar *
gst_cl_binding_get_parameter_type (const GstClBinding *binding)
{
  static const gchar *const spaces[] = {
    [GST_CL_BINDING_BUFFER] = "global",
    [GST_CL_BINDING_CONSTANT] = "constant",
    [GST_CL_BINDING_VALUE] = "const",
    [GST_CL_BINDING_LOCAL] = "local",
    [GST_CL_BINDING_LOCAL_ARRAY] = "local",
  };

  return spaces[binding->kind]
      ? g_strdup_printf ("%s %s *", spaces[binding->kind], binding->type)
      : g_strdup ("const image_t *");
}

/* Each member becomes a macro TYPE_member: a constant, or for a picture the
 * member of the format that the kernel is given. */
void
gst_cl_signature_define_format (const GstClBinding *binding,
    const GstClFormat *format, gboolean has_subsampling, GString *source)
{
  gboolean is_fixed = binding->kind == GST_CL_BINDING_IMAGE;

  g_string_append_printf (
      source, "#define %s_is_fixed %d\n", binding->type, is_fixed);
  for (guint i = 0; i < G_N_ELEMENTS (component_members); i++) {
    const Member *member = &component_members[i];
    guint bytes = 0;

    for (guint c = 0; c <= GST_CL_ALPHA; c++)
      bytes |= G_STRUCT_MEMBER (gint, &format->components[c], member->offset)
          << 8 * c;
    g_string_append_printf (
        source, "#define %s_%s(c) ", binding->type, member->name);
    if (is_fixed)
      g_string_append_printf (source, "(0x%x >> 8 * (c) & 255)\n", bytes);
    else
      g_string_append_printf (
          source, "image->format->components[c].%s\n", member->name);
  }
  for (guint i = has_subsampling ? 0 : N_SUBSAMPLING_MEMBERS;
       i < G_N_ELEMENTS (format_members); i++) {
    const Member *member = &format_members[i];

    g_string_append_printf (
        source, "#define %s_%s ", binding->type, member->name);
    if (is_fixed)
      g_string_append_printf (
          source, "%d\n", G_STRUCT_MEMBER (gint, format, member->offset));
    else
      g_string_append_printf (source, "image->format->%s\n", member->name);
  }
}

typedef struct {
  GstClShape shape;
  GString *parameters, *body;
} Parts;

/* A CPU's compiler keeps a copy's members in registers, as no store can change
 * them. A GPU reads the argument itself faster. */
static void
add_struct (
    Parts *parts, const gchar *type, const gchar *name, const gchar *suffix)
{
  gboolean is_copied = parts->shape == GST_CL_SHAPE_STRIPS;

  g_string_append_printf (parts->parameters, ", %s %s%s%s", type,
      is_copied ? "given_" : "", name, suffix);
  if (is_copied)
    g_string_append_printf (parts->body, "  const %s %s%s = given_%s%s;\n",
        type, name, suffix, name, suffix);
}

/* The macros are those of kernels/lib/image.cl. */
static void
add_image (Parts *parts, const GstClBinding *binding)
{
  const gchar *name = binding->name;

  g_string_append_printf (parts->parameters, ", PLANES (%s)", name);
  add_struct (parts, "GstClImageParams", name, "_params");
  if (binding->kind == GST_CL_BINDING_PICTURE) {
    add_struct (parts, "GstClFormat", name, "_format");
    g_string_append_printf (parts->body, "  DECLARE_PICTURE (%s);\n", name);
  } else {
    g_string_append_printf (parts->body, "  DECLARE_IMAGE (%s, %s%s);\n", name,
        binding->type ?: "", binding->type ? "_plane" : "SAME_PLANE");
  }
}

void
gst_cl_signature_append_kernel (
    const GstClKernelInfo *kernel, GstClShape shape, GString *source)
{
  g_autoptr (GString) parameters = g_string_new (NULL);
  g_autoptr (GString) body = g_string_new (NULL);
  g_autoptr (GString) arguments = g_string_new (NULL);
  Parts parts = { shape, parameters, body };

  for (guint i = 0; kernel->bindings[i]; i++) {
    const GstClBinding *binding = kernel->bindings[i];
    g_autofree gchar *type = gst_cl_binding_get_parameter_type (binding);
    const gchar *address = "&";

    if (binding->kind <= GST_CL_BINDING_PICTURE) {
      add_image (&parts, binding);
    } else if (binding->kind == GST_CL_BINDING_VALUE) {
      add_struct (&parts, binding->type, binding->name, "");
    } else if (binding->kind == GST_CL_BINDING_LOCAL) {
      g_string_append_printf (
          body, "  local %s %s;\n", binding->type, binding->name);
    } else {
      g_string_append_printf (parameters, ", %s%s", type, binding->name);
      address = "";
    }
    g_string_append_printf (arguments, ", %s%s", address, binding->name);
  }
  /* Both lists start with a comma. */
  g_string_append_printf (source,
      "#undef %s\nKERNEL %s (%s)\n{\n%s  gst_cl_%s (%s);\n}\n", kernel->name,
      kernel->name, parameters->str + 1, body->str, kernel->name,
      arguments->str + 1);
}
