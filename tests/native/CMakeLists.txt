# tests/native/build.py builds these on demand, in the folder that the plugin was built in.
find_package(doctest REQUIRED)
file(GLOB test_sources CONFIGURE_DEPENDS *_test.cc)
add_executable(native_tests EXCLUDE_FROM_ALL
  main.cc ${test_sources} "${PROJECT_SOURCE_DIR}/plugin/tf/messages/proto.cc"
  "${PROJECT_SOURCE_DIR}/plugin/hal/d3d12/adapter_choice.cc")
target_link_libraries(native_tests PRIVATE tfdml_core doctest::doctest)
# They take longer to optimise than to run.
target_compile_options(native_tests PRIVATE -O0)

find_path(VULKAN_HEADERS vulkan/vk_layer.h REQUIRED)
add_library(fault_layer MODULE EXCLUDE_FROM_ALL
  fault_layer.cc harsh_driver.cc played_card.cc slow_card.cc)
target_include_directories(fault_layer SYSTEM PRIVATE "${VULKAN_HEADERS}")
set_target_properties(fault_layer PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_link_options(fault_layer PRIVATE -pthread)
