file(GLOB d3d12_sources CONFIGURE_DEPENDS hal/d3d12/*.cc hal/d3d12/windows/*.cc)
target_sources(tfdml_core PRIVATE ${d3d12_sources})
set_target_properties(tfdml PROPERTIES PREFIX "")

# Parsing these is over half the time that a file takes to compile. ccache cannot cache the result.
target_precompile_headers(tfdml_core PRIVATE
  <algorithm> <any> <array> <atomic> <charconv> <cmath> <deque> <filesystem> <functional> <map>
  <memory> <mutex> <numeric> <optional> <set> <span> <sstream> <string> <unordered_map> <vector>)
set_target_properties(tfdml_core tfdml_kernels PROPERTIES CXX_COMPILER_LAUNCHER "")
get_target_property(headers tfdml_core PRECOMPILE_HEADERS)
target_precompile_headers(tfdml_kernels PRIVATE ${headers})
