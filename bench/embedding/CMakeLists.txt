find_package(benchmark REQUIRED)

add_executable(embedding-bench embedding_bench.cpp tasks_bench.cpp)
backstop_set_warnings(embedding-bench)
target_link_libraries(embedding-bench PRIVATE backstop::backstop benchmark::benchmark_main)
