set(TENSORBITS_BUILD_ID 0 CACHE STRING "Lets the wrapper recognize the module that it was built with")

add_executable(tensorbits_module module.cpp host.cpp frame.cpp)
set_target_properties(tensorbits_module PROPERTIES OUTPUT_NAME tensorbits
                      LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/imports.js;${CMAKE_CURRENT_SOURCE_DIR}/instantiate.js")
target_compile_options(tensorbits_module PRIVATE -Os)
target_compile_definitions(tensorbits_module PRIVATE EMSCRIPTEN_HAS_UNBOUND_TYPE_NAMES=0
                           TENSORBITS_BUILD_ID=${TENSORBITS_BUILD_ID})
target_link_libraries(tensorbits_module PRIVATE tensorbits embind)
target_link_options(tensorbits_module PRIVATE
  --no-entry -fno-rtti
  -Wno-version-check
  --js-library=${CMAKE_CURRENT_SOURCE_DIR}/imports.js
  --post-js=${CMAKE_CURRENT_SOURCE_DIR}/instantiate.js
  # Synchronous glue that names no Node module and calls no eval, so that it suits every host and bundler.
  -sMODULARIZE -sWASM_ASYNC_COMPILATION=0 -sENVIRONMENT=web -sDYNAMIC_EXECUTION=0 -sEMBIND_AOT -sFILESYSTEM=0
  -sINCOMING_MODULE_JS_API=printErr -sEXPORTED_RUNTIME_METHODS=HEAPU8
  -sSTACK_SIZE=256KB -sINITIAL_HEAP=6MB -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB
  # V8 moves to its optimizing compiler only between calls, so kernels must stay functions of their own.
  -sBINARYEN_EXTRA_PASSES=--one-caller-inline-max-function-size=30)
