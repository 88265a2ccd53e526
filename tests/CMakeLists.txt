include(Suites.cmake)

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
  # Test macros expand to much code, which is slow to optimize, and more so with sanitizers.
  target_compile_options(${target} PRIVATE $<IF:$<CONFIG:Release>,-O1,-O0>)
  target_link_libraries(${target} PRIVATE ${ARGN} GTest::gtest GTest::gtest_main)
  add_test(NAME ${folder} COMMAND ${target} --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${folder} PROPERTIES LABELS unit)
  if(suites_folder)
    set_tests_properties(${folder} PROPERTIES ENVIRONMENT ASSAY_SUITES=${suites_folder})
  endif()
  set(test_programs ${test_programs} ${target} PARENT_SCOPE)
endfunction()

assay_tests(base assay_base)
assay_tests(kernels assay_kernels)
foreach(folder graph ops formats passes fusion backends api)
  assay_tests(${folder} assay_api)
endforeach()
assay_tests(cases assay_cases)
assay_tests(tools assay_tools)
# These loops take most of the tests' time.
set_source_files_properties(kernels/conv/plain_convolution.cc PROPERTIES
  COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
add_custom_target(unit_tests DEPENDS ${test_programs})
assay_precompile(${test_programs} HEADERS <gtest/gtest.h>)

if(ASSAY_BUILD_FUZZER)
  add_subdirectory(fuzz)
endif()
