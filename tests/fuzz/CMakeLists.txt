file(GLOB support CONFIGURE_DEPENDS ../cpp/support/*.cpp)
add_library(fuzz_support OBJECT ${support})
target_link_libraries(fuzz_support PUBLIC tensorbits)
# The fuzzer should be steered by the library's branches, not the reference's.
target_compile_options(fuzz_support PRIVATE -fno-sanitize=fuzzer-no-link)

foreach(property sparse packing transpose dequantize)
  add_executable(fuzz_${property} fuzzer.cpp)
  target_compile_definitions(fuzz_${property} PRIVATE FUZZED_PROPERTY=${property}Agrees)
  target_link_libraries(fuzz_${property} PRIVATE fuzz_support)
  target_link_options(fuzz_${property} PRIVATE -fsanitize=fuzzer)
endforeach()
