/* Queues, events and host functions. Part of OffloadAPI.h. */

/** Makes a queue. Its work runs in order; only events order two queues. */
#if OLX_API_GENERATION >= 24
OLX_DECLARE(olCreateQueue, ol_context_handle_t Context,
            ol_device_handle_t Device, ol_queue_handle_t *Queue);
#else
OLX_DECLARE(olCreateQueue, ol_device_handle_t Device, ol_queue_handle_t *Queue);
#endif

/** Ends the handle at once. Pending work still runs, and events stay valid. */
OLX_DECLARE(olDestroyQueue, ol_queue_handle_t Queue);

/** Waits for the work queued so far, and reports a failure among it. */
OLX_DECLARE(olSyncQueue, ol_queue_handle_t Queue);

#if OLX_API_GENERATION >= 23
/** Tells, without blocking, whether all work is done. The output may be NULL.
 */
OLX_DECLARE(olQueryQueue, ol_queue_handle_t Queue, bool *IsQueueWorkCompleted);
#endif

/** Queue queries, with the type of each value. */
typedef enum ol_queue_info_t {
  /** ol_device_handle_t */
  OL_QUEUE_INFO_DEVICE = 0,
#if OLX_API_GENERATION >= 24
  /** ol_context_handle_t */
  OL_QUEUE_INFO_CONTEXT = 1,
#endif
  /** bool: all its work is done. */
  OL_QUEUE_INFO_EMPTY,
  OL_QUEUE_INFO_LAST,
  OL_QUEUE_INFO_FORCE_UINT32 = 0x7fffffff
} ol_queue_info_t;

/** Reads a fact about a queue, without blocking. */
OLX_DECLARE(olGetQueueInfo, ol_queue_handle_t Queue, ol_queue_info_t PropName,
            size_t PropSize, void *PropValue);
/** Gives the size of that fact. */
OLX_DECLARE(olGetQueueInfoSize, ol_queue_handle_t Queue,
            ol_queue_info_t PropName, size_t *PropSizeRet);

/** Work for the CPU. It runs on a thread of the library. */
typedef void (*ol_host_function_cb_t)(void *UserData);

/** Runs `Callback` after the queue's earlier work and before its later work. */
OLX_DECLARE(olLaunchHostFunction, ol_queue_handle_t Queue,
            ol_host_function_cb_t Callback, void *UserData);

#if OLX_API_GENERATION >= 23
/** Options of an event. Not a bit set: any other value acts as NONE. */
typedef enum ol_event_flags_t {
  OL_EVENT_FLAGS_NONE = 0,
  /** Take a timestamp, for `olGetEventElapsedTime`. */
  OL_EVENT_FLAGS_ENABLE_PROFILING = 1,
  OL_EVENT_FLAGS_LAST,
  OL_EVENT_FLAGS_FORCE_UINT32 = 0x7fffffff
} ol_event_flags_t;

/** Makes an event that completes after the work queued so far. */
OLX_DECLARE(olCreateEvent, ol_queue_handle_t Queue, ol_event_flags_t Flags,
            ol_event_handle_t *Event);

/** Gives the milliseconds between two profiled events of one device. */
OLX_DECLARE(olGetEventElapsedTime, ol_event_handle_t StartEvent,
            ol_event_handle_t EndEvent, float *ElapsedTime);
#else
/** Makes an event that completes after the work queued so far. */
OLX_DECLARE(olCreateEvent, ol_queue_handle_t Queue, ol_event_handle_t *Event);
#endif

/** Ends the handle. Queues that wait for the event keep waiting for it. */
OLX_DECLARE(olDestroyEvent, ol_event_handle_t Event);

/** Waits for an event; the results of the work before it are then visible. */
OLX_DECLARE(olSyncEvent, ol_event_handle_t Event);

/** Holds the queue's later work back until the events, of any devices, are
 * complete. The caller is not blocked. */
OLX_DECLARE(olWaitEvents, ol_queue_handle_t Queue, ol_event_handle_t *Events,
            size_t NumEvents);

/** Event queries, with the type of each value. */
typedef enum ol_event_info_t {
  /** ol_queue_handle_t: where it was made, even if that is destroyed. */
  OL_EVENT_INFO_QUEUE = 0,
  /** bool */
  OL_EVENT_INFO_IS_COMPLETE = 1,
  OL_EVENT_INFO_LAST,
  OL_EVENT_INFO_FORCE_UINT32 = 0x7fffffff
} ol_event_info_t;

/** Reads a fact about an event, without blocking. */
OLX_DECLARE(olGetEventInfo, ol_event_handle_t Event, ol_event_info_t PropName,
            size_t PropSize, void *PropValue);
/** Gives the size of that fact. */
OLX_DECLARE(olGetEventInfoSize, ol_event_handle_t Event,
            ol_event_info_t PropName, size_t *PropSizeRet);
