/* A plugin with one flaw, chosen by defining its name. */
#include <offload/OffloadPlugin.h>
#include <stdlib.h>

static const olp_core_t *Core;

static olp_status_t start(const olp_core_t *Given, olp_instance_t **Instance,
                          uint32_t *NumDevices) {
  Core = Given;
#if defined(FAILS_TO_START)
  return Core->Fail(OLP_ERROR_HOST_IO, "the accelerator is unplugged");
#elif defined(FAILS_WITHOUT_MESSAGE)
  return (olp_status_t)12345;
#endif
  *Instance = (olp_instance_t *)&Core;
  *NumDevices = 1;
  return OLP_SUCCESS;
}

static void stop(olp_instance_t *Instance) { (void)Instance; }

static olp_status_t describe(olp_instance_t *Instance, uint32_t Device,
                             olp_device_info_t *Info) {
  (void)Instance, (void)Device, (void)Info;
#ifdef NAMELESS_DEVICE
  return OLP_SUCCESS;
#else
  return Core->Fail(OLP_ERROR_UNKNOWN, "the device does not answer");
#endif
}

#ifdef MISSING_DEPENDENCY
void vendor_driver_call(void);
#define NEVER(Slot) .Slot = (void *)vendor_driver_call
#else
/* No variant gets as far as a usable device. */
#define NEVER(Slot) .Slot = (void *)abort
#endif

static olp_plugin_t Table = {
    .StructSize = sizeof Table,
    .AbiVersion = OLP_ABI_VERSION,
    .Name = NAME,
    .Start = start,
    .Stop = stop,
    .GetDeviceInfo = describe,
    NEVER(Allocate),
    NEVER(Free),
    NEVER(Copy),
    NEVER(RankImage),
    NEVER(LoadProgram),
    NEVER(UnloadProgram),
    NEVER(GetKernel),
    NEVER(Launch),
};

#ifdef NO_ENTRY_POINT
#define olpGetPlugin someOtherName
#endif

const olp_plugin_t *olpGetPlugin(void) {
#if defined(NULL_TABLE)
  return NULL;
#elif defined(WRONG_VERSION)
  Table.AbiVersion = 999;
#elif defined(SHORT_TABLE)
  Table.StructSize = offsetof(olp_plugin_t, Launch);
#elif defined(EMPTY_REQUIRED_SLOT)
  Table.Copy = NULL;
#elif defined(QUEUES_WITHOUT_EVENTS)
  Table.CreateQueue = (void *)abort;
#elif defined(NO_NAME)
  Table.Name = NULL;
#endif
  return &Table;
}
