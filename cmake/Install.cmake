# `cmake --install` gives the program, the headers, one shared library for C and C++, another with
# CMSIS-NN's functions, and the package that `find_package(assay)` reads.
include(CMakePackageConfigHelpers)

set(origin $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)

# assay_carry_dependencies(<arguments of install>...) installs those that are shared libraries.
function(assay_carry_dependencies)
  foreach(library hwy::hwy fmt::fmt reproc)
    get_target_property(type ${library} TYPE)
    if(type STREQUAL SHARED_LIBRARY)
      install(IMPORTED_RUNTIME_ARTIFACTS ${library} LIBRARY ${ARGN})
    endif()
  endforeach()
endfunction()

# What the public headers declare, from the objects that the program links too.
add_library(assay_shared SHARED $<TARGET_OBJECTS:assay_api> $<TARGET_OBJECTS:assay_base>
  $<TARGET_OBJECTS:assay_graph> $<TARGET_OBJECTS:assay_ops>)
target_link_libraries(assay_shared PRIVATE $<BUILD_INTERFACE:assay_api>)
if(LINUX)
  # It exports nothing of FlatBuffers, and drops that library's unused mention of a newer libstdc++.
  target_link_options(assay_shared PRIVATE
    LINKER:--exclude-libs,ALL,--gc-sections,--no-undefined,-Bsymbolic-functions)
endif()
target_compile_features(assay_shared INTERFACE cxx_std_20)
set_target_properties(assay_shared PROPERTIES OUTPUT_NAME assay EXPORT_NAME assay LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# The dependencies get a folder of their own, where they hide no other copy from other programs.
assay_carry_dependencies(DESTINATION ${CMAKE_INSTALL_LIBDIR}/assay)
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(assay_program PROPERTIES INSTALL_RPATH ${origin}/${libraries}/assay)
set_target_properties(assay_shared assay_cmsis_nn PROPERTIES INSTALL_RPATH ${origin}/assay)

install(TARGETS assay_program)
# Under this name the program stands in for Arm's.
file(CREATE_LINK assay ${PROJECT_BINARY_DIR}/infer_shapes SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/infer_shapes TYPE BIN)
install(TARGETS assay_shared EXPORT assay INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS assay_cmsis_nn EXPORT assay)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/assay TYPE INCLUDE)
install(DIRECTORY ${ASSAY_RUNNER} DESTINATION ${CMAKE_INSTALL_DATADIR}/assay)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)
install(DIRECTORY ${ASSAY_LICENSES} TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/assay)
install(EXPORT assay NAMESPACE assay:: FILE assayConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(assayConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/assayConfigVersion.cmake DESTINATION ${package_folder})
