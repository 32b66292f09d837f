set(TENSORBITS_BUILD_ID 0 CACHE STRING "Lets the wrapper recognize the module that it was built with")

set_source_files_properties(module.cpp bits/exports.cpp
                            PROPERTIES COMPILE_DEFINITIONS TENSORBITS_BUILD_ID=${TENSORBITS_BUILD_ID})

set(scripts imports.js instantiate.js unused_types.js)
list(TRANSFORM scripts PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)

function(tensorbits_add_module target name)
  add_executable(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LINK_DEPENDS "${scripts}")
  target_compile_options(${target} PRIVATE -Oz -flto)
  target_link_libraries(${target} PRIVATE tensorbits)
  target_link_options(${target} PRIVATE
    --no-entry -fno-rtti -Wno-version-check --js-library=${CMAKE_CURRENT_SOURCE_DIR}/imports.js
    # The wrapper makes each instance's memory, so that an arena's has its whole size from the start.
    -sSTACK_SIZE=256KB -sIMPORTED_MEMORY -sINITIAL_MEMORY=1MB -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB
    # V8 moves to its optimizing compiler only between calls, so kernels must stay functions of their own.
    -sBINARYEN_EXTRA_PASSES=--one-caller-inline-max-function-size=30)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
tensorbits_add_module(tensorbits_module tensorbits ${sources})
target_compile_definitions(tensorbits_module PRIVATE EMSCRIPTEN_HAS_UNBOUND_TYPE_NAMES=0)
target_link_libraries(tensorbits_module PRIVATE embind --js-library=${CMAKE_CURRENT_SOURCE_DIR}/unused_types.js)
target_link_options(tensorbits_module PRIVATE
  --post-js=${CMAKE_CURRENT_SOURCE_DIR}/instantiate.js --emit-tsd=tensorbits.d.ts
  # Synchronous glue that names no Node module and calls no eval, so that it suits every host and bundler.
  -sMODULARIZE -sWASM_ASYNC_COMPILATION=0 -sENVIRONMENT=web -sDYNAMIC_EXECUTION=0 -sEMBIND_AOT -sFILESYSTEM=0
  -sINCOMING_MODULE_JS_API=printErr,wasmMemory)

# tensorbits/bits, which js/bits/module.ts instantiates without glue. It allocates only windows, so a smaller allocator serves.
tensorbits_add_module(tensorbits_bits bits bits/exports.cpp frame.cpp host.cpp number_text.cpp)
set_target_properties(tensorbits_bits PROPERTIES SUFFIX .wasm)
target_link_options(tensorbits_bits PRIVATE -sMALLOC=emmalloc -Os)

file(GLOB table_sources CONFIGURE_DEPENDS tables/*.cpp)
add_executable(tensorbits_tables ${table_sources})
set_target_properties(tensorbits_tables PROPERTIES OUTPUT_NAME tables SUFFIX .cjs)
target_compile_options(tensorbits_tables PRIVATE -Werror=switch)
target_link_libraries(tensorbits_tables PRIVATE tensorbits)
target_link_options(tensorbits_tables PRIVATE -O0 -Wno-version-check)

add_custom_target(tensorbits_generated DEPENDS tensorbits_module tensorbits_bits tensorbits_tables)
