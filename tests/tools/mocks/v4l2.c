/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Preloaded, this makes one ordinary file look like a camera to v4l2src with
 * io-mode=rw, which then reads its frames from the file. MOCK_V4L2 holds one or
 * more fourccs, the width, the height and the path, as in
 * "GREYY16 ,320,48,frames.raw".
 * Calls about any other file go to the C library. */

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/videodev2.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

static const char *fourccs;
static size_t n_formats;
static struct v4l2_pix_format picture; /* the one in force */
static struct stat camera;

static __u32
fourcc_at (size_t index)
{
  const char *name = fourccs + 4 * index;

  return v4l2_fourcc (name[0], name[1], name[2], name[3]);
}

/* As a driver does, this answers a format that it lacks with another. */
static struct v4l2_pix_format
describe (__u32 wanted)
{
  struct v4l2_pix_format format = picture;
  __u32 depth = 2;

  format.pixelformat = fourcc_at (0);
  for (size_t i = 0; i < n_formats; i++) {
    if (fourcc_at (i) == wanted)
      format.pixelformat = wanted;
  }
  if (format.pixelformat == V4L2_PIX_FMT_GREY)
    depth = 1;
  else if (format.pixelformat == V4L2_PIX_FMT_XBGR32 ||
      format.pixelformat == V4L2_PIX_FMT_ABGR32)
    depth = 4;
  format.bytesperline = format.width * depth;
  format.sizeimage = format.bytesperline * format.height;
  return format;
}

__attribute__ ((constructor)) static void
read_settings (void)
{
  char *text = getenv ("MOCK_V4L2");

  if (!text || strlen (text) < 5)
    abort ();
  fourccs = text;
  n_formats = strcspn (text, ",") / 4;
  picture.width = strtoul (text + 4 * n_formats + 1, &text, 10);
  picture.height = strtoul (text + 1, &text, 10);
  picture = describe (0);
  /* As uvcvideo does, this leaves the quantisation at its default. */
  picture.field = V4L2_FIELD_NONE;
  picture.colorspace = V4L2_COLORSPACE_SRGB;
  if (lstat (text + 1, &camera) != 0 || !S_ISREG (camera.st_mode))
    abort ();
}

static bool
is_camera (dev_t device, ino_t inode)
{
  return device == camera.st_dev && inode == camera.st_ino;
}

/* On 64-bit hosts, stat and stat64 are one function under two names. */
int mock_stat (const char *path, struct stat *status) __asm__("stat");
int mock_stat64 (const char *path, struct stat *status) __asm__("stat64");
/* Programs that were built for glibc before 2.33 call this one. */
int mock_xstat64 (int version, const char *path, struct stat *status) __asm__(
    "__xstat64");

int
mock_stat (const char *path, struct stat *status)
{
  const int result = fstatat (AT_FDCWD, path, status, 0);

  if (result == 0 && is_camera (status->st_dev, status->st_ino))
    status->st_mode = (status->st_mode & ~S_IFMT) | S_IFCHR;
  return result;
}

int
mock_stat64 (const char *path, struct stat *status)
{
  return mock_stat (path, status);
}

int
mock_xstat64 (int version, const char *path, struct stat *status)
{
  return mock_stat (path, status);
}

/* Returns 0 or an errno. Each format has one size and one rate. */
static int
answer (__u32 request, void *data)
{
  static const struct v4l2_fract interval = { 1, 30 };

  switch (request) {
    case VIDIOC_QUERYCAP:
      *(struct v4l2_capability *) data = (struct v4l2_capability){
        .driver = "mock",
        .capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_READWRITE,
      };
      return 0;
    case VIDIOC_ENUM_FMT: {
      struct v4l2_fmtdesc *format = data;

      if (format->index >= n_formats)
        return EINVAL;
      format->pixelformat = fourcc_at (format->index);
      return 0;
    }
    case VIDIOC_ENUM_FRAMESIZES: {
      struct v4l2_frmsizeenum *size = data;

      size->type = V4L2_FRMSIZE_TYPE_DISCRETE;
      size->discrete.width = picture.width;
      size->discrete.height = picture.height;
      return size->index == 0 ? 0 : EINVAL;
    }
    case VIDIOC_ENUM_FRAMEINTERVALS: {
      struct v4l2_frmivalenum *rate = data;

      rate->type = V4L2_FRMIVAL_TYPE_DISCRETE;
      rate->discrete = interval;
      return rate->index == 0 ? 0 : EINVAL;
    }
    case VIDIOC_G_FMT:
      ((struct v4l2_format *) data)->fmt.pix = picture;
      return 0;
    case VIDIOC_S_FMT:
    case VIDIOC_TRY_FMT: {
      struct v4l2_pix_format *format = &((struct v4l2_format *) data)->fmt.pix;

      *format = describe (format->pixelformat);
      if (request == VIDIOC_S_FMT)
        picture = *format;
      return 0;
    }
    case VIDIOC_G_PARM:
    case VIDIOC_S_PARM:
      ((struct v4l2_streamparm *) data)->parm.capture.timeperframe = interval;
      return 0;
    case VIDIOC_QUERYCTRL:
    case VIDIOC_QUERY_EXT_CTRL:
      return EINVAL;
    default:
      return ENOTTY;
  }
}

int
ioctl (int fd, unsigned long request, ...)
{
  int (*next) (int, unsigned long, ...) = dlsym (RTLD_NEXT, "ioctl");
  struct stat status;
  va_list arguments;
  void *data;

  va_start (arguments, request);
  data = va_arg (arguments, void *);
  va_end (arguments);

  if (fstat (fd, &status) != 0 || !is_camera (status.st_dev, status.st_ino))
    return next (fd, request, data);
  errno = answer ((__u32) request, data);
  return errno == 0 ? 0 : -1;
}
