include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

file(GLOB kernels CONFIGURE_DEPENDS */*_kernels.cpp elements/float_formats.cpp)
file(GLOB planning CONFIGURE_DEPENDS */*.cpp)
list(REMOVE_ITEM planning ${kernels})
file(GLOB public_headers CONFIGURE_DEPENDS tensorbits/*.h)

add_library(tensorbits STATIC ${kernels} ${planning})
add_library(tensorbits::tensorbits ALIAS tensorbits)
target_sources(tensorbits PUBLIC FILE_SET HEADERS BASE_DIRS . FILES ${public_headers})
target_compile_features(tensorbits PUBLIC cxx_std_20)
target_link_libraries(tensorbits PRIVATE $<BUILD_INTERFACE:tensorbits_highway>)

if(EMSCRIPTEN)
  # Every page downloads the module. The kernels are vectorized and unrolled by hand already, and the rest is made small.
  target_compile_options(tensorbits PRIVATE -fno-vectorize -fno-slp-vectorize -fno-unroll-loops)
  set_source_files_properties(${planning} PROPERTIES COMPILE_OPTIONS "-Oz;-flto")
else()
  set_target_properties(tensorbits PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tensorbits)
install(TARGETS tensorbits EXPORT tensorbits FILE_SET HEADERS)
install(EXPORT tensorbits FILE tensorbits-config.cmake NAMESPACE tensorbits:: DESTINATION ${package_folder})
write_basic_package_version_file(tensorbits-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tensorbits-config-version.cmake DESTINATION ${package_folder})
