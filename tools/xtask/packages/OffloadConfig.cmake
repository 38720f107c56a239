# find_package(Offload) defines:
#   Offload::Offload    the API of LLVM 23, with the olx additions
#   Offload::Offload22  the API of LLVM 22
#   Offload::Offload24  the API of LLVM 24, with the olx additions
#   Offload::Headers    headers alone, for plugins and host kernels
#   Offload::ol         the `ol` command

if(TARGET Offload::Offload)
  return()
endif()

# The real path, because /lib may be a link to /usr/lib.
get_filename_component(_offload_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_offload_prefix "${_offload_prefix}/../../.." ABSOLUTE)

function(_offload_import name soname headers)
  add_library(Offload::${name} SHARED IMPORTED)
  set_target_properties(Offload::${name} PROPERTIES
    IMPORTED_LOCATION "${_offload_prefix}/lib/${soname}"
    IMPORTED_SONAME "${soname}"
    INTERFACE_INCLUDE_DIRECTORIES
      "${_offload_prefix}/include/${headers};${_offload_prefix}/include")
endfunction()

_offload_import(Offload libLLVMOffload.so.23.1 offload)
_offload_import(Offload22 libLLVMOffload.so.22.1 offload-22)
_offload_import(Offload24 libLLVMOffload.so.24.0 offload-24)

add_library(Offload::Headers INTERFACE IMPORTED)
set_target_properties(Offload::Headers PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES "${_offload_prefix}/include")

add_executable(Offload::ol IMPORTED)
set_target_properties(Offload::ol PROPERTIES
  IMPORTED_LOCATION "${_offload_prefix}/bin/ol")

unset(_offload_prefix)
