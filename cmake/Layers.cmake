# Settings shared by everything that Assay compiles.
function(assay_configure target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  # Float results must not depend on which products the compiler chooses to fuse.
  target_compile_options(${target} PRIVATE -Wall -Wextra -ffp-contract=off
    # GCC 12 reports std::string concatenation under -Wrestrict (its bug 105329).
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-psabi>
    # Rows of the operator table name only the fields that differ from the defaults.
    -Wno-missing-field-initializers
    $<$<BOOL:${ASSAY_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

# assay_layer(<folder> <libraries>...) builds src/<folder> as the library assay_<folder>.
function(assay_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cc)
  add_library(assay_${folder} STATIC ${sources})
  assay_configure(assay_${folder})
  target_link_libraries(assay_${folder} PUBLIC ${ARGN})
endfunction()
