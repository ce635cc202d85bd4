# Answers find_package(benchmark) where benchmark_DIR names this folder. CMake never searches here.
get_filename_component(_cperf_stand_in "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${_cperf_stand_in}/../cperfConfig.cmake")
unset(_cperf_stand_in)

foreach(_cperf_name benchmark benchmark_main)
  if(NOT TARGET benchmark::${_cperf_name})
    add_library(benchmark::${_cperf_name} INTERFACE IMPORTED GLOBAL)
    set_target_properties(benchmark::${_cperf_name} PROPERTIES
      INTERFACE_LINK_LIBRARIES cperf::${_cperf_name})
  endif()
endforeach()
