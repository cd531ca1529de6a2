file(GLOB d3d12_sources CONFIGURE_DEPENDS hal/d3d12/*.cc hal/d3d12/windows/*.cc)
target_sources(tfdml_runtime PRIVATE ${d3d12_sources})
set_target_properties(tfdml PROPERTIES PREFIX "")

# Parsing these is over half the time that a file takes to compile. ccache cannot cache the result.
foreach(part tfdml_runtime tfdml_primitives tfdml_tf tfdml_ops)
  target_precompile_headers(${part} PRIVATE
    <algorithm> <any> <array> <atomic> <charconv> <cmath> <deque> <filesystem> <functional> <map>
    <memory> <mutex> <numeric> <optional> <set> <span> <sstream> <string> <unordered_map> <vector>)
  set_target_properties(${part} PROPERTIES CXX_COMPILER_LAUNCHER "")
endforeach()
