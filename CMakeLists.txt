cmake_minimum_required(VERSION 3.25)
project(tensorflow_directml LANGUAGES C CXX)

option(TFDML_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
option(TFDML_NATIVE_TESTS "Build the tests that need no TensorFlow" OFF)
option(TFDML_UNITY_BUILD "Compile several files as one, which halves a first build" ON)
option(TFDML_DXIL "Compile the shaders for Direct3D 12. On Linux that takes Wine, and adds WSL" ${WIN32})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
# The library runs no hot loops, and -O3 would only make it larger and slower to build.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

find_package(Python REQUIRED COMPONENTS Interpreter)
find_program(CCACHE ccache)
if(CCACHE AND NOT MSVC)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE}")
endif()

if(WIN32)
  include(plugin/windows_compiler.cmake)
endif()

add_subdirectory(plugin)
add_subdirectory(benchmarks/native)
if(TFDML_NATIVE_TESTS)
  add_subdirectory(tests/native)
endif()

install(TARGETS tfdml LIBRARY DESTINATION tensorflow-plugins)
if(NOT WIN32)
  # conda's compiler adds a search path into the build environment, which users do not have.
  install(CODE [[
    file(RPATH_REMOVE FILE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/tensorflow-plugins/libtfdml.so")
  ]])
endif()
if(WIN32 AND TFDML_DXIL)
  set(compiler "${CMAKE_CURRENT_BINARY_DIR}/compiler")
  add_custom_target(compiler_files ALL
    COMMAND Python::Interpreter -m tools.packaging.compiler_files "${compiler}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    VERBATIM)
  install(DIRECTORY "${compiler}/" DESTINATION tensorflow_directml)
endif()
install(FILES python/tensorflow_directml.pth DESTINATION .)
