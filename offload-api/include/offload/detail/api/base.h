/* Macros, handles and results. Part of OffloadAPI.h. */

#ifndef OL_APICALL
#define OL_APICALL
#endif
#ifndef OL_APIEXPORT
#define OL_APIEXPORT
#endif

/** The result of a call that worked. */
#define OL_SUCCESS NULL

/* The same in every generation; OLX_API_GENERATION tells them apart. */
#define OL_VERSION_MAJOR 0
#define OL_VERSION_MINOR 0
#define OL_VERSION_PATCH 1

/** A set of devices that share queues, programs and memory. Used from 24 on. */
typedef struct ol_context_impl_t *ol_context_handle_t;
/** A processor that runs kernels. */
typedef struct ol_device_impl_t *ol_device_handle_t;
/** A point in a queue. */
typedef struct ol_event_impl_t *ol_event_handle_t;
/** A back end and its devices. */
typedef struct ol_platform_impl_t *ol_platform_handle_t;
/** An image loaded on a device. */
typedef struct ol_program_impl_t *ol_program_handle_t;
/** An in-order stream of work on one device. */
typedef struct ol_queue_impl_t *ol_queue_handle_t;
/** A kernel or a global variable, owned by its program. */
typedef struct ol_symbol_impl_t *ol_symbol_handle_t;

#if OLX_API_GENERATION >= 24
#if (defined(__cplusplus) && __cplusplus >= 201703L) ||                        \
    (defined(__STDC_VERSION__) && __STDC_VERSION__ >= 202311L)
#define OL_NODISCARD [[nodiscard]]
#else
#define OL_NODISCARD
#endif
#define OLX_ERRC_ENUM enum OL_NODISCARD
#else
#define OLX_ERRC_ENUM enum
#endif

// clang-format off
/** Why a call failed. */
typedef OLX_ERRC_ENUM ol_errc_t {
  /** Never the code of an error. */
  OL_ERRC_SUCCESS = 0,
  /** No other code fits. Kernel traps and faults have this one. */
  OL_ERRC_UNKNOWN = 1,
  /** An operating system call failed. */
  OL_ERRC_HOST_IO = 2,
  /** An image is corrupt or is for another device. */
  OL_ERRC_INVALID_BINARY = 3,
  /** A required pointer or callback is NULL. */
  OL_ERRC_INVALID_NULL_POINTER = 4,
  /** An argument cannot be used; also a bad program or symbol handle. */
  OL_ERRC_INVALID_ARGUMENT = 5,
  /** There is no such symbol or allocation. */
  OL_ERRC_NOT_FOUND = 6,
  /** Memory or another resource has run out. */
  OL_ERRC_OUT_OF_RESOURCES = 7,
  /** A size is zero, too small or too large. */
  OL_ERRC_INVALID_SIZE = 8,
  /** A value is not one of its enum's. */
  OL_ERRC_INVALID_ENUMERATION = 9,
  /** A program that the library has to run is not installed. */
  OL_ERRC_HOST_TOOL_NOT_FOUND = 10,
  /** A value is out of range. */
  OL_ERRC_INVALID_VALUE = 11,
  /** The back end has no answer to a valid query. */
  OL_ERRC_UNIMPLEMENTED = 12,
  /** The device cannot do this. */
  OL_ERRC_UNSUPPORTED = 13,
  /** Assembling an image failed. */
  OL_ERRC_ASSEMBLE_FAILURE = 14,
  /** Compiling an image failed. */
  OL_ERRC_COMPILE_FAILURE = 15,
  /** Linking an image failed. */
  OL_ERRC_LINK_FAILURE = 16,
  /** A plugin or its driver misbehaved. */
  OL_ERRC_BACKEND_FAILURE = 17,
  /** `olInit` has not been called, or not in this process. */
  OL_ERRC_UNINITIALIZED = 18,
  /** A required handle is NULL. */
  OL_ERRC_INVALID_NULL_HANDLE = 19,
  /** The handle is not a live platform. */
  OL_ERRC_INVALID_PLATFORM = 20,
  /** The handle is not a live device, or is the wrong one. */
  OL_ERRC_INVALID_DEVICE = 21,
  /** The handle is not a live queue. */
  OL_ERRC_INVALID_QUEUE = 22,
  /** The handle is not a live event. */
  OL_ERRC_INVALID_EVENT = 23,
#if OLX_API_GENERATION >= 24
  /** The handle is not a live context, or is the wrong one. */
  OL_ERRC_INVALID_CONTEXT = 24,
#endif
  /** A kernel was given for a variable, or the reverse. 24; 25 from LLVM 24. */
  OL_ERRC_SYMBOL_KIND,
  OL_ERRC_LAST,
  OL_ERRC_FORCE_UINT32 = 0x7fffffff
} ol_errc_t;
// clang-format on
#undef OLX_ERRC_ENUM

/** A failure. It is never freed, and stays readable after shutdown. */
typedef struct ol_error_struct_t {
  /** The kind of failure. */
  ol_errc_t Code;
  /** Names the call, the bad value and the limit. Never NULL. */
  const char *Details;
} ol_error_struct_t;

/** OL_SUCCESS or a failure. */
typedef const struct ol_error_struct_t *ol_result_t;

/** Where a call was made, for traces. Either string may be NULL. */
typedef struct ol_code_location_t {
  const char *FunctionName;
  const char *SourceFile;
  uint32_t LineNumber;
  uint32_t ColumnNumber;
} ol_code_location_t;

/** An extent along three axes. */
typedef struct ol_dimensions_t {
  uint32_t x;
  uint32_t y;
  uint32_t z;
} ol_dimensions_t;

/* Declares the function `Name` and its twin `Name`WithCodeLoc, whose one more
 * argument may be NULL and only shows in traces.
 *
 * Queries come in pairs. olGet*Info writes the value to `PropValue`, which has
 * room for `PropSize` bytes; olGet*InfoSize gives the exact number of bytes,
 * with the final NUL of a string. */
#define OLX_DECLARE(Name, ...)                                                 \
  OL_APIEXPORT ol_result_t OL_APICALL Name(__VA_ARGS__);                       \
  OL_APIEXPORT ol_result_t OL_APICALL Name##WithCodeLoc(                       \
      __VA_ARGS__, ol_code_location_t *CodeLocation)
