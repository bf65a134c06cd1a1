/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The compiler's process, in surroundings that could stop it. */

#define _GNU_SOURCE /* NOLINT: for ptsname() */

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "support/rig.h"

/* The comment keeps it out of every cache. */
static void
expect_failure (const gchar *value, const gchar *part)
{
  g_autoptr (Rig) rig = rig_new_for ("clkernel", "");
  g_autofree gchar *source =
      g_strdup_printf ("float4 filter (frame_t in, int2 pos) { return %s; } // "
                       "%" G_GINT64_FORMAT,
          value, g_get_real_time ());

  g_object_set (rig->filter, "source", source, NULL);
  rig_set_caps (rig, "GRAY8", 8, 8, NULL);
  fail_unless_equals_int (
      gst_harness_push (rig->harness, make_numbered (&rig->info, 0)),
      GST_FLOW_ERROR);
  assert_one_message (rig->bus, GST_MESSAGE_ERROR, part);
}

/* As after "stty tostop". Compilers count their errors on the terminal. */
GST_START_TEST (test_a_terminal_that_stops_background_output)
{
  gint master = posix_openpt (O_RDWR | O_NOCTTY), status;

  fail_unless (master >= 0 && grantpt (master) == 0 && unlockpt (master) == 0);

  /* The test's own process leads a group, so it cannot start a session. */
  pid_t child = fork ();

  if (child == 0) {
    struct termios modes;

    setsid ();
    dup2 (open (ptsname (master), O_RDWR), STDERR_FILENO);
    fail_unless (tcgetattr (STDERR_FILENO, &modes) == 0);
    modes.c_lflag |= TOSTOP;
    fail_unless (tcsetattr (STDERR_FILENO, TCSANOW, &modes) == 0);
    alarm (240);
    expect_failure ("oops", "source:1:");
    _exit (0);
  }
  fail_unless (waitpid (child, &status, 0) == child);
  fail_unless_equals_int (status, 0);
  close (master);
}
GST_END_TEST;

/* The limit stands in for a full disk. Not every driver needs files. */
GST_START_TEST (test_no_room_for_files)
{
  struct rlimit limit;

  fail_unless (getrlimit (RLIMIT_FSIZE, &limit) == 0);
  limit.rlim_cur = 8192;
  fail_unless (setrlimit (RLIMIT_FSIZE, &limit) == 0);
  expect_failure ("oops", g_get_user_cache_dir ());
}
GST_END_TEST;

static Suite *
compiler_suite (void)
{
  Suite *suite = suite_create ("compiler");
  TCase *tcase = add_case (suite, "general");

  tcase_add_test (tcase, test_a_terminal_that_stops_background_output);
  tcase_add_test (tcase, test_no_room_for_files);
  return suite;
}

GST_CHECK_MAIN (compiler)
