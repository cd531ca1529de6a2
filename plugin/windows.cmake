file(GLOB d3d12_sources CONFIGURE_DEPENDS hal/d3d12/*.cc)
target_sources(tfdml_core PRIVATE ${d3d12_sources})
set_target_properties(tfdml PROPERTIES PREFIX "")
