set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
file(GLOB_RECURSE generators CONFIGURE_DEPENDS
  "${PROJECT_SOURCE_DIR}/tools/op_table/*.py" "${PROJECT_SOURCE_DIR}/tools/shaders/*.py")
set(dtype_table "${PROJECT_SOURCE_DIR}/tools/dtypes.py")
list(APPEND generators "${dtype_table}")
file(GLOB_RECURSE shaders CONFIGURE_DEPENDS *.slang *_parameters.h shaders/*.h)
if(TFDML_DXIL)
  set(shader_options --dxil)
endif()

add_custom_command(
  OUTPUT "${generated}/shader_table.cc"
  COMMAND Python::Interpreter -m tools.shaders "${generated}/shader_table.cc" ${shader_options}
  DEPENDS ${generators} ${shaders}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  COMMENT "Compiling shaders"
  VERBATIM)
add_custom_command(
  OUTPUT "${generated}/kernel_table.cc" "${generated}/include/op_traits_table.h"
  COMMAND Python::Interpreter -m tools.kernel_table "${generated}/kernel_table.cc"
    "${generated}/include/op_traits_table.h"
  DEPENDS ${generators} "${PROJECT_SOURCE_DIR}/tools/kernel_table.py"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  VERBATIM)
add_custom_command(
  OUTPUT "${generated}/include/dtype_table.h"
  COMMAND Python::Interpreter -m tools.dtypes "${generated}/include/dtype_table.h"
  DEPENDS "${dtype_table}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  VERBATIM)
add_custom_command(
  OUTPUT "${generated}/glad/src/vulkan.c" "${generated}/glad/include/glad/vulkan.h"
  COMMAND Python::Interpreter -m glad --quiet --reproducible --api vulkan=1.3
    --extensions VK_AMD_shader_core_properties2,VK_EXT_device_fault,VK_EXT_memory_budget,VK_KHR_cooperative_matrix,VK_KHR_push_descriptor,VK_NV_shader_sm_builtins
    --out-path "${generated}/glad" c
  VERBATIM)

add_library(tfdml_generated STATIC
  "${generated}/glad/src/vulkan.c" "${generated}/include/dtype_table.h"
  "${generated}/include/op_traits_table.h")
target_include_directories(tfdml_generated SYSTEM PUBLIC
  "${generated}/glad/include" "${generated}/include")

add_library(tfdml_settings INTERFACE)
target_include_directories(tfdml_settings INTERFACE .)
target_link_libraries(tfdml_settings INTERFACE tfdml_generated ${CMAKE_DL_LIBS})
if(MSVC)
  target_compile_options(tfdml_settings INTERFACE /W3 /wd4244 /wd4267
    $<$<BOOL:${TFDML_WARNINGS_AS_ERRORS}>:/WX>)
else()
  target_compile_options(tfdml_settings INTERFACE -Wall -Wextra -Wno-missing-field-initializers
    $<$<BOOL:${TFDML_WARNINGS_AS_ERRORS}>:-Werror>)
endif()

# Most of a file's time goes on the standard headers, so several are compiled as one.
function(add_part name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} OBJECT ${sources})
  target_link_libraries(${name} PUBLIC tfdml_settings)
  set_target_properties(${name} PROPERTIES
    UNITY_BUILD ${TFDML_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 18)
endfunction()

add_part(tfdml_runtime base/*.cc hal/vulkan/*.cc runtime/*.cc)
target_sources(tfdml_runtime PRIVATE hal/backends.cc hal/source.cc)
add_part(tfdml_primitives primitives/*.cc)
add_part(tfdml_tf tf/*.cc)
add_part(tfdml_ops ops/*.cc graph/*.cc fusion/*.cc rewrites/*.cc python/*.cc)
target_sources(tfdml_ops PRIVATE "${generated}/kernel_table.cc")
# A part of its own, so that the others are compiled while the shaders are.
add_library(tfdml_shaders OBJECT "${generated}/shader_table.cc")
target_link_libraries(tfdml_shaders PRIVATE tfdml_settings)
if(NOT MSVC)
  # What a training step runs once and then replays. It compiles in half the time this way.
  target_compile_options(tfdml_primitives PRIVATE $<$<CONFIG:Release>:-O1>)
  target_compile_options(tfdml_ops PRIVATE $<$<CONFIG:Release>:-O1>)
endif()

# All that knows nothing of TensorFlow. The native tests link to it too.
add_library(tfdml_core STATIC $<TARGET_OBJECTS:tfdml_runtime> $<TARGET_OBJECTS:tfdml_primitives>
  $<TARGET_OBJECTS:tfdml_shaders>)
target_link_libraries(tfdml_core PUBLIC tfdml_settings)
add_library(tfdml MODULE)
target_link_libraries(tfdml PRIVATE tfdml_tf tfdml_ops tfdml_core)

if(WIN32)
  include(windows.cmake)
else()
  # The library brings its own C++ runtime, and shows none of it to TensorFlow's.
  find_package(Threads REQUIRED)
  target_link_libraries(tfdml_core PUBLIC Threads::Threads)
  target_link_options(tfdml PRIVATE -static-libstdc++ -static-libgcc
    "LINKER:--no-undefined,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  if(TFDML_DXIL)
    include(wsl.cmake)
  endif()
endif()
