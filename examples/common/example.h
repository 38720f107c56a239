/* What the C and C++ examples share: stopping at an error, and loading a file.
 */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <offload/OffloadAPI.h>
#include <stdio.h>
#include <stdlib.h>

static inline void fail(const char *Message) {
  fprintf(stderr, "error: %s\n", Message);
  exit(EXIT_FAILURE);
}

/* The details name the call and the bad value, so nothing needs adding. */
static inline void check(ol_result_t Result) {
  if (Result)
    fail(Result->Details);
}

/* A compiled kernel, and the devices that can run it: GPUs first. */
typedef struct image_t {
  void *Data;
  size_t Size;
  ol_device_handle_t Devices[64];
  size_t NumDevices;
} image_t;

static inline bool addIfCompatible(ol_device_handle_t Device, void *Data) {
  image_t *Image = (image_t *)Data;
  bool Valid;
  check(olIsValidBinary(Device, Image->Data, Image->Size, &Valid));
  if (Valid)
    Image->Devices[Image->NumDevices++] = Device;
  return Image->NumDevices < sizeof Image->Devices / sizeof Device;
}

/* The caller frees `Data`. */
static inline image_t readImage(const char *Path) {
  image_t Image = {NULL, 0, {NULL}, 0};
  FILE *File = fopen(Path, "rb");
  if (!File || fseek(File, 0, SEEK_END) != 0) {
    perror(Path);
    exit(EXIT_FAILURE);
  }
  Image.Size = (size_t)ftell(File);
  Image.Data = malloc(Image.Size);
  rewind(File);
  if (!Image.Data || fread(Image.Data, Image.Size, 1, File) != 1)
    fail("cannot read the image");
  fclose(File);
  check(olIterateDevices(addIfCompatible, &Image));
  if (Image.NumDevices == 0)
    fail("no device can run the image");
  return Image;
}

#endif
