# Direct3D 12 on Linux.
set(directx "$ENV{TFDML_DIRECTX_HEADERS}")
if(NOT directx)
  execute_process(COMMAND "${Python_EXECUTABLE}" -m tools.directx_headers
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    OUTPUT_VARIABLE directx OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()

# A target of its own, since the headers' macros must not reach other files of a unity build.
file(GLOB d3d12_sources CONFIGURE_DEPENDS hal/d3d12/*.cc hal/d3d12/wsl/*.cc)
add_library(tfdml_d3d12 OBJECT ${d3d12_sources})
target_include_directories(tfdml_d3d12 PRIVATE .)
target_include_directories(tfdml_d3d12 SYSTEM PRIVATE
  "${directx}/directx" "${directx}/dxguids" "${directx}/wsl" "${directx}/wsl/stubs")
target_compile_options(tfdml_d3d12 PRIVATE $<TARGET_PROPERTY:tfdml_settings,INTERFACE_COMPILE_OPTIONS>)
set_target_properties(tfdml_d3d12 PROPERTIES UNITY_BUILD ${TFDML_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
# The native tests compile it too, and must not meet it twice.
set_source_files_properties(hal/d3d12/adapter_choice.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

target_sources(tfdml_core PRIVATE $<TARGET_OBJECTS:tfdml_d3d12>)
set_source_files_properties(hal/backends.cc PROPERTIES COMPILE_DEFINITIONS TFDML_WSL)
