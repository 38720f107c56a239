/* Contexts, which own queues, programs and memory. Part of OffloadAPI.h. */

#if OLX_API_GENERATION >= 24
/** Context queries, with the type of each value. */
typedef enum ol_context_info_t {
  /** size_t */
  OL_CONTEXT_INFO_NUM_DEVICES = 0,
  /** ol_device_handle_t[]: as given to `olCreateContext`. */
  OL_CONTEXT_INFO_DEVICES = 1,
  /** ol_platform_handle_t */
  OL_CONTEXT_INFO_PLATFORM = 2,
  OL_CONTEXT_INFO_LAST,
  OL_CONTEXT_INFO_FORCE_UINT32 = 0x7fffffff
} ol_context_info_t;

/** Makes a context of one or more devices with the same platform and
 * OL_DEVICE_INFO_DRIVER_ID. A device may be in several contexts. */
OLX_DECLARE(olCreateContext, size_t DevicesCount, ol_device_handle_t *Devices,
            ol_context_handle_t *Context);
/** Destroys a context with all that it owns. It waits only for the work of
 * queues that were destroyed while busy; other pending work still runs. */
OLX_DECLARE(olDestroyContext, ol_context_handle_t Context);
/** Reads a fact about a context. */
OLX_DECLARE(olGetContextInfo, ol_context_handle_t Context,
            ol_context_info_t PropName, size_t PropSize, void *PropValue);
/** Gives the size of that fact. */
OLX_DECLARE(olGetContextInfoSize, ol_context_handle_t Context,
            ol_context_info_t PropName, size_t *PropSizeRet);
#endif
