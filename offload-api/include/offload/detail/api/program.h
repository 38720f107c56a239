/* Programs and their symbols. Part of OffloadAPI.h. */

/** Loads an image, or the best entry of a container, and runs its
 * constructors. The caller may free the bytes afterwards. */
#if OLX_API_GENERATION >= 24
OLX_DECLARE(olCreateProgram, ol_context_handle_t Context,
            ol_device_handle_t Device, const void *ProgData,
            size_t ProgDataSize, ol_program_handle_t *Program);
#else
OLX_DECLARE(olCreateProgram, ol_device_handle_t Device, const void *ProgData,
            size_t ProgDataSize, ol_program_handle_t *Program);
#endif

/** Ends the handles of a program and its symbols. Its destructors run once
 * its queued launches have finished. */
OLX_DECLARE(olDestroyProgram, ol_program_handle_t Program);

/** Tells whether an image suits a device. A bad image is not an error. */
OLX_DECLARE(olIsValidBinary, ol_device_handle_t Device, const void *ProgData,
            size_t ProgDataSize, bool *Valid);

/** What a name in a program stands for. */
typedef enum ol_symbol_kind_t {
  OL_SYMBOL_KIND_KERNEL = 0,
  OL_SYMBOL_KIND_GLOBAL_VARIABLE = 1,
  OL_SYMBOL_KIND_LAST,
  OL_SYMBOL_KIND_FORCE_UINT32 = 0x7fffffff
} ol_symbol_kind_t;

/** Finds a symbol by its exact name. Asking again gives the same handle. */
OLX_DECLARE(olGetSymbol, ol_program_handle_t Program, const char *Name,
            ol_symbol_kind_t Kind, ol_symbol_handle_t *Symbol);

/** Symbol queries, with the type of each value. */
typedef enum ol_symbol_info_t {
  /** ol_symbol_kind_t */
  OL_SYMBOL_INFO_KIND = 0,
  /** void *: where a variable is on its device. */
  OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS = 1,
  /** size_t: bytes in a variable. */
  OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE = 2,
#if OLX_API_GENERATION >= 24
  /** char[] */
  OL_SYMBOL_INFO_NAME = 3,
#endif
  OL_SYMBOL_INFO_LAST,
  OL_SYMBOL_INFO_FORCE_UINT32 = 0x7fffffff
} ol_symbol_info_t;

/** Reads a fact about a symbol. */
OLX_DECLARE(olGetSymbolInfo, ol_symbol_handle_t Symbol,
            ol_symbol_info_t PropName, size_t PropSize, void *PropValue);
/** Gives the size of that fact. */
OLX_DECLARE(olGetSymbolInfoSize, ol_symbol_handle_t Symbol,
            ol_symbol_info_t PropName, size_t *PropSizeRet);

#if OLX_API_GENERATION >= 24
/** Sees one symbol; returns false to stop. It may call the API. */
typedef bool (*ol_symbol_iterate_cb_t)(ol_symbol_handle_t Symbol,
                                       void *UserData);

/** Visits a program's symbols of one kind, by `olGetSymbol`'s handles. */
OLX_DECLARE(olIterateSymbols, ol_program_handle_t Program,
            ol_symbol_kind_t Kind, ol_symbol_iterate_cb_t Callback,
            void *UserData);

/** Visits the devices that an image suits, starting no other driver. */
OLX_DECLARE(olIterateCompatibleDevices, const void *ProgData,
            size_t ProgDataSize, ol_device_iterate_cb_t Callback,
            void *UserData);
#endif
