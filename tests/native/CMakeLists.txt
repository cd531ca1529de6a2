# tests/native/build.py builds these on demand, in the folder that the plugin was built in.
find_package(doctest REQUIRED)
file(GLOB test_sources CONFIGURE_DEPENDS *_test.cc)
add_executable(native_tests EXCLUDE_FROM_ALL
  main.cc ${test_sources} "${PROJECT_SOURCE_DIR}/plugin/tf/proto.cc"
  "${PROJECT_SOURCE_DIR}/plugin/hal/d3d12/adapter_choice.cc")
target_link_libraries(native_tests PRIVATE tfdml_core doctest::doctest)
# They take longer to optimise than to run.
target_compile_options(native_tests PRIVATE -O0)
