# One file, to be copied to any machine with a GPU.
add_executable(tfdml-bench EXCLUDE_FROM_ALL main.cc case.cc products.cc streaming.cc)
target_link_libraries(tfdml-bench PRIVATE tfdml_core)
if(MINGW)
  target_link_options(tfdml-bench PRIVATE -static -s)
elseif(NOT MSVC)
  target_link_options(tfdml-bench PRIVATE -static-libstdc++ -static-libgcc -s)
endif()
