# For find_package(cperf): cperf::cperf, cperf::benchmark and cperf::benchmark_main.
if(TARGET cperf::cperf)
  return()
endif()

get_filename_component(_cperf_here "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_cperf_prefix "${_cperf_here}/../../.." ABSOLUTE)

add_library(cperf::cperf STATIC IMPORTED GLOBAL)
set_target_properties(cperf::cperf PROPERTIES
  IMPORTED_LOCATION "${_cperf_prefix}/lib/libcperf.a"
  INTERFACE_INCLUDE_DIRECTORIES "${_cperf_prefix}/include"
  INTERFACE_LINK_LIBRARIES -pthread)

add_library(cperf::benchmark INTERFACE IMPORTED GLOBAL)
set_target_properties(cperf::benchmark PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES "${_cperf_prefix}/include/cperf-gbench"
  INTERFACE_LINK_LIBRARIES cperf::cperf)

add_library(cperf::benchmark_main STATIC IMPORTED GLOBAL)
set_target_properties(cperf::benchmark_main PROPERTIES
  IMPORTED_LOCATION "${_cperf_prefix}/lib/libcperf-gbench-main.a"
  INTERFACE_LINK_LIBRARIES cperf::benchmark)

unset(_cperf_here)
unset(_cperf_prefix)
