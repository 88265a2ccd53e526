# assay_tests(<folder> <libraries>...) builds tests/<folder> as the program assay_<folder>_test.
function(assay_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cc)
  if(NOT sources)
    return()
  endif()
  set(target assay_${folder}_test)
  add_executable(${target} ${sources})
  assay_configure(${target})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  # Test macros expand to much code, which is slow to optimize.
  target_compile_options(${target} PRIVATE -O1)
  target_link_libraries(${target} PRIVATE ${ARGN} GTest::gtest GTest::gtest_main)
  add_test(NAME ${folder} COMMAND ${target} --gtest_brief=1)
endfunction()

assay_tests(base assay_base)
assay_tests(kernels assay_kernels)
