/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GStreamer's CUDA headers include this beside cuda.h. */

#pragma once

typedef int CUGLDeviceList;
