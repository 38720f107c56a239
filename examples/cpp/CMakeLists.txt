cmake_minimum_required(VERSION 3.16)
project(saxpy CXX)

set(KERNEL_TARGET host CACHE STRING "The device to compile for, such as sm_90")

find_package(Offload 0.1 REQUIRED)

add_custom_command(
  OUTPUT saxpy.img
  COMMAND Offload::ol cc --target ${KERNEL_TARGET}
          ${CMAKE_CURRENT_SOURCE_DIR}/saxpy.cpp -o saxpy.img
  DEPENDS saxpy.cpp
  VERBATIM)

add_executable(main main.cpp saxpy.img)
target_compile_features(main PRIVATE cxx_std_17)
target_link_libraries(main PRIVATE Offload::Offload)
