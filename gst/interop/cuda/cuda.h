/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* As much of the CUDA driver's interface as this plugin and GStreamer's CUDA
 * headers name, so that building needs no toolkit. */

#pragma once

#include <stddef.h>

#define CUDAAPI

typedef int CUresult, CUdevice;
typedef unsigned long long CUdeviceptr, CUmemGenericAllocationHandle;
typedef struct CUctx_st *CUcontext;
typedef struct CUstream_st *CUstream;

typedef int CUmemAllocationHandleType, CUmemAllocationGranularity_flags;

#define CUDA_SUCCESS 0
#define CU_MEMORYTYPE_DEVICE 2
#define CU_MEM_ALLOCATION_TYPE_PINNED 1
#define CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR 1
#define CU_MEM_LOCATION_TYPE_DEVICE 1
#define CU_MEM_ALLOC_GRANULARITY_MINIMUM 0

typedef struct {
  unsigned char bytes[16];
} CUuuid;

typedef struct {
  int type, id;
} CUmemLocation;

typedef struct {
  int type;
  CUmemAllocationHandleType handle_types;
  CUmemLocation location;
  void *windows_attributes;
  unsigned char flags[8];
} CUmemAllocationProp;

typedef struct {
  struct {
    size_t x, y;
    int memory_type;
    void *host;
    CUdeviceptr device;
    void *array;
    size_t pitch;
  } source, target;
  size_t row_bytes, rows;
} CUDA_MEMCPY2D;

/* The rest is only in declarations of functions that are never called. */
typedef int CUdevice_attribute, CUfilter_mode, CUgraphicsMapResourceFlags,
    CUgraphicsRegisterFlags, CUlimit, CUmemPool_attribute;
typedef unsigned long long CUtexObject;
typedef void *CUarray, *CUevent, *CUexternalMemory, *CUexternalSemaphore,
    *CUfunction, *CUgraphicsResource, *CUmemoryPool, *CUmipmappedArray,
    *CUmodule;
typedef struct CUunused CUipcEventHandle, CUipcMemHandle, CUmemAccessDesc,
    CUmemPoolProps, CUDA_EXTERNAL_MEMORY_BUFFER_DESC,
    CUDA_EXTERNAL_MEMORY_HANDLE_DESC, CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC,
    CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC, CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS,
    CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS, CUDA_RESOURCE_DESC,
    CUDA_RESOURCE_VIEW_DESC, CUDA_TEXTURE_DESC;
