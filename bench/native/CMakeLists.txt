find_package(benchmark REQUIRED)
add_executable(tensorbits_bench workloads.cpp)
target_link_libraries(tensorbits_bench PRIVATE tensorbits benchmark::benchmark_main)
