# Stands in for Google Benchmark's source folder, under add_subdirectory or FetchContent.
include("${CMAKE_CURRENT_LIST_DIR}/benchmarkConfig.cmake")

foreach(name benchmark benchmark_main)
  add_library(${name} INTERFACE)
  target_link_libraries(${name} INTERFACE cperf::${name})
endforeach()
