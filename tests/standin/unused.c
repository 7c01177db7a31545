/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Calls that libgstcuda insists on finding. This file does without cuda.h, so
 * that one definition fits them all. */

#define NOT_SUPPORTED 801
#define REFUSE(name)      \
  int name (void);        \
  int name (void)         \
  {                       \
    return NOT_SUPPORTED; \
  }

/* clang-format off */
REFUSE (cuCtxDisablePeerAccess)
REFUSE (cuCtxEnablePeerAccess)
REFUSE (cuCtxGetLimit)
REFUSE (cuCtxSetLimit)
REFUSE (cuDeviceCanAccessPeer)
REFUSE (cuDeviceGetUuid)
REFUSE (cuDeviceGetUuid_v2)
REFUSE (cuDriverGetVersion)
REFUSE (cuGLGetDevices_v2)
REFUSE (cuGraphicsGLRegisterBuffer)
REFUSE (cuGraphicsGLRegisterImage)
REFUSE (cuGraphicsMapResources)
REFUSE (cuGraphicsResourceGetMappedPointer_v2)
REFUSE (cuGraphicsResourceSetMapFlags_v2)
REFUSE (cuGraphicsSubResourceGetMappedArray)
REFUSE (cuGraphicsUnmapResources)
REFUSE (cuGraphicsUnregisterResource)
REFUSE (cuIpcCloseMemHandle)
REFUSE (cuIpcGetEventHandle)
REFUSE (cuIpcGetMemHandle)
REFUSE (cuIpcOpenEventHandle)
REFUSE (cuIpcOpenMemHandle)
REFUSE (cuIpcOpenMemHandle_v2)
REFUSE (cuMemcpyDtoD_v2)
REFUSE (cuMemcpyDtoDAsync_v2)
REFUSE (cuMemcpyDtoH_v2)
REFUSE (cuMemcpyDtoHAsync_v2)
REFUSE (cuMemcpyHtoD_v2)
REFUSE (cuMemcpyHtoDAsync_v2)
REFUSE (cuMemsetD2D8_v2)
REFUSE (cuMemsetD2D16_v2)
REFUSE (cuMemsetD2D32_v2)
REFUSE (cuMemsetD2D32Async)
REFUSE (cuTexObjectCreate)
REFUSE (cuTexObjectDestroy)
/* clang-format on */

/* Older versions of libgstcuda load these under their first names. */
#define FORWARD(name)           \
  int name##_v2 (void *object); \
  int name (void *object);      \
  int name (void *object)       \
  {                             \
    return name##_v2 (object);  \
  }

/* clang-format off */
FORWARD (cuEventDestroy)
FORWARD (cuStreamDestroy)
