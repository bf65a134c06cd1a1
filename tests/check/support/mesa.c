/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lets a program that uses Mesa's GL run under the sanitizers. */

#include <dlfcn.h>

/* Keeps Mesa loaded, or what its globals hold would count as leaked. */
int
dlclose (void *handle)
{
  return 0;
}

/* Hides the code that Mesa generates from libgcc's unwinder. It would allocate
 * under its lock, and AddressSanitizer unwinds at each allocation. */
void ignore_code (void *frames) __asm__("__register_frame");
void ignore_freed_code (void *frames) __asm__("__deregister_frame");

void
ignore_code (void *frames)
{
}

void
ignore_freed_code (void *frames)
{
}
