/* LLVM 24: platforms, their lazy start, and the new device queries. */
#include "fixture.h"
#include <offload/OffloadExt.h>

static ol_platform_handle_t Platforms[8];
static int NumPlatforms, NumDevices;

static bool notePlatform(ol_platform_handle_t Platform, void *GoOn) {
  Platforms[NumPlatforms++] = Platform;
  return GoOn;
}

static bool countHost(ol_device_handle_t Device, void *GoOn) {
  CHECK(backendOf(platformOf(Device)) == OL_PLATFORM_BACKEND_HOST);
  ++NumDevices;
  return GoOn;
}

static bool isActive(ol_platform_handle_t Platform) {
  return INFO(bool, Platform, Platform, OL_PLATFORM_INFO_ACTIVE);
}

static void startNoDriver(void) {
  OK(olInit(NULL));
  OK(olIteratePlatforms(notePlatform, Platforms));
}

CASE(platforms_are_listed_in_order_and_not_started) {
  startNoDriver();
  ol_platform_backend_t Order[] = {
      OL_PLATFORM_BACKEND_AMDGPU, OL_PLATFORM_BACKEND_CUDA,
      OL_PLATFORM_BACKEND_UNKNOWN, OL_PLATFORM_BACKEND_HOST};
  CHECK(NumPlatforms == 4);
  for (int I = 0; I < 4; ++I)
    CHECK(backendOf(Platforms[I]) == Order[I] && !isActive(Platforms[I]));

  start();
  CHECK(platformOf(Toy) == Platforms[2] && platformOf(Host[1]) == Platforms[3]);
  for (int I = 0; I < 4; ++I) {
    uint32_t Count;
    OK(olxGetDeviceCount(Platforms[I], &Count));
    CHECK(isActive(Platforms[I]) == (Count > 0));
  }
}

CASE(a_callback_can_stop_the_listing) {
  OK(olInit(NULL));
  OK(olIteratePlatforms(notePlatform, NULL));
  CHECK(NumPlatforms == 1);
  GIVES(INVALID_NULL_POINTER, olIteratePlatforms(NULL, NULL));
}

CASE(a_backend_list_may_repeat_and_have_unknown_entries) {
  ol_platform_backend_t Wanted[] = {
      OL_PLATFORM_BACKEND_CUDA, OL_PLATFORM_BACKEND_CUDA,
      OL_PLATFORM_BACKEND_LEVEL_ZERO, OL_PLATFORM_BACKEND_FORCE_UINT32};
  ol_init_args_t Args = {sizeof Args, 4, Wanted};
  OK(olInit(&Args));
  OK(olIteratePlatforms(notePlatform, Platforms));
  CHECK(NumPlatforms == 2);
  CHECK(backendOf(Platforms[0]) == OL_PLATFORM_BACKEND_CUDA);
  CHECK(backendOf(Platforms[1]) == OL_PLATFORM_BACKEND_HOST);
}

CASE(compatible_devices_start_only_matching_platforms) {
  startNoDriver();
  readImage();
  OK(olIterateCompatibleDevices("rubbish", 7, countHost, Platforms));
  OK(olIterateCompatibleDevices(Image, 0, countHost, Platforms));
  CHECK(NumDevices == 0 && !isActive(Platforms[3]));

  OK(olIterateCompatibleDevices(Image, ImageSize, countHost, Platforms));
  CHECK(NumDevices == 2 && isActive(Platforms[3]));
  CHECK(!isActive(Platforms[0]) && !isActive(Platforms[1]));
  OK(olIterateCompatibleDevices(Image, ImageSize, countHost, NULL));
  CHECK(NumDevices == 3);
  GIVES(INVALID_NULL_POINTER,
        olIterateCompatibleDevices(NULL, 1, countHost, NULL));
  GIVES(INVALID_NULL_POINTER, olIterateCompatibleDevices(Image, 1, NULL, NULL));
}

CASE(device_queries_have_their_new_numbers) {
  start();
  ol_device_handle_t D = Host[0];
  uint32_t Lanes;
  OK(olxGetDeviceInfo(D, OLX_DEVICE_INFO_NUM_LANES, sizeof Lanes, &Lanes));
  CHECK(INFO(uint32_t, Device, D, OL_DEVICE_INFO_NUM_LANES) == Lanes);
  CHECK(INFO(uint32_t, Device, D, OL_DEVICE_INFO_SINGLE_FP_CONFIG) &
        OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN);
  CHECK(INFO(bool, Device, D, OL_DEVICE_INFO_DOUBLE_FP_SUPPORT));
  CHECK(INFO(bool, Device, D, OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT));
  CHECK(!INFO(bool, Device, Toy, OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT));
  CHECK(INFO(uint32_t, Device, D, OL_DEVICE_INFO_DRIVER_ID) ==
        INFO(uint32_t, Device, Host[1], OL_DEVICE_INFO_DRIVER_ID));
  CHECK(INFO(uint64_t, Device, D, OL_DEVICE_INFO_TIMESTAMP_FREQUENCY) > 0);
  CHECK(INFO(uint64_t, Device, D, OL_DEVICE_INFO_HARDWARE_PARALLELISM) > 0);
  CHECK(INFO(uint32_t, Device, D,
             OL_DEVICE_INFO_LAUNCH_DEFAULT_WORK_GROUP_SIZE) > 0);
  CHECK(INFO(uint32_t, Device, D,
             OL_DEVICE_INFO_LAUNCH_DEFAULT_NUM_WORK_GROUPS) > 0);

  char Kind[64], Architecture[64];
  size_t Size;
  OK(olGetDeviceInfo(D, OL_DEVICE_INFO_COMPUTE_UNIT_KIND, 64, Kind));
  OK(olxGetDeviceInfo(D, OLX_DEVICE_INFO_ARCHITECTURE, 64, Architecture));
  CHECK(Kind[0] && strcmp(Kind, Architecture) == 0);
  GIVES(UNIMPLEMENTED,
        olGetDeviceInfoSize(Toy, OL_DEVICE_INFO_TIMESTAMP_FREQUENCY, &Size));
  GIVES(INVALID_ENUMERATION,
        olGetDeviceInfoSize(D, OL_DEVICE_INFO_LAST, &Size));
}
