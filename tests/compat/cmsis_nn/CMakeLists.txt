# The tests of the CMSIS-NN library that are written in C.
add_executable(assay_cmsis_nn_functions every_function.c)
target_link_libraries(assay_cmsis_nn_functions PRIVATE assay::cmsis_nn)
target_compile_options(assay_cmsis_nn_functions PRIVATE -Wall -Wextra -pedantic)
set_target_properties(assay_cmsis_nn_functions PROPERTIES C_STANDARD 99)
add_test(NAME cmsis-nn/functions COMMAND assay_cmsis_nn_functions)

if(NOT suites_folder)
  return()
endif()
find_package(Python3 3.10 COMPONENTS Interpreter)
if(NOT Python3_FOUND OR ASSAY_CMSIS_NN_SINGLE_ROUNDING)
  assay_skip(cmsis-nn/library "It is skipped: it needs Python, and a library that rounds twice")
  return()
endif()
assay_cmsis_nn_library(assay_cmsis_nn_single_rounding ON)
add_test(NAME cmsis-nn/library
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run_vectors.py ${suites_folder}
    ${CMAKE_C_COMPILER} $<TARGET_FILE:assay_program> $<TARGET_FILE:assay_cmsis_nn>
    $<TARGET_FILE:assay_cmsis_nn_single_rounding>)
