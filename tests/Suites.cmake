# Unpacks the public suites into `suites_folder`, and runs the program on them.

# assay_skip(<name> <reason>) counts a test as skipped. The reason must have that word.
function(assay_skip name reason)
  message(STATUS ${reason})
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo ${reason})
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endfunction()

set(ASSAY_SUITE_ARCHIVES ${PROJECT_SOURCE_DIR}/../shared/suites
  CACHE PATH "The folder of the public suites' archives")
file(GLOB archives ${ASSAY_SUITE_ARCHIVES}/*.tar.xz)
if(NOT archives)
  assay_skip(public-suites-are-not-present
    "The public suites are skipped: ${ASSAY_SUITE_ARCHIVES} is not present")
  return()
endif()

set(ASSAY_SUITE_FOLDER ${PROJECT_SOURCE_DIR}/build/suites CACHE PATH "Where to unpack them")
set(suites_folder ${ASSAY_SUITE_FOLDER})
foreach(archive IN LISTS archives)
  cmake_path(GET archive FILENAME name)
  if(${archive} IS_NEWER_THAN ${suites_folder}/${name}.unpacked)
    message(STATUS "Unpacking ${name}")
    file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${suites_folder})
    file(TOUCH ${suites_folder}/${name}.unpacked)
  endif()
endforeach()

# assay_check(<name> <arguments>...) passes if the program does, having skipped nothing.
function(assay_check name)
  add_test(NAME ${name} COMMAND assay_program ${ARGN} WORKING_DIRECTORY ${suites_folder})
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION ", [1-9][0-9]* skipped")
endfunction()

foreach(engine fast reference)
  foreach(suite tosa-published tosa-0.30 tosa-0.80 tosa-1.0 tosa-1.1 tosa-networks
                cmsis-nn cmsis-nn-float tflite-layers)
    assay_check(${suite}/${engine} test ${suite} --engine ${engine})
  endforeach()
  # Seven have no results and must be refused, and one computes in f64.
  add_test(NAME tosa-mlir/${engine} WORKING_DIRECTORY ${suites_folder}
    COMMAND assay_program test tosa-mlir --engine ${engine})
  set_tests_properties(tosa-mlir/${engine} PROPERTIES
    PASS_REGULAR_EXPRESSION "(^|\n)627 passed, 0 failed, 8 skipped")
  foreach(arithmetic tflm litert)
    foreach(suite tflite-ops tflite-goldens)
      assay_check(${suite}/${arithmetic}/${engine}
        test ${suite} --arithmetic ${arithmetic} --engine ${engine})
    endforeach()
  endforeach()
  # A case has the outputs of only some builds, so the others skip it.
  foreach(count tflm=561 litert=561 single-rounding=192 cmsis-nn=294 tflm-2026.02=117)
    string(REPLACE "=" ";" count ${count})
    list(POP_FRONT count arithmetic)
    set(name tflite-arithmetics/${arithmetic}/${engine})
    add_test(NAME ${name} WORKING_DIRECTORY ${suites_folder}
      COMMAND assay_program test tflite-arithmetics --arithmetic ${arithmetic} --engine ${engine})
    set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "(^|\n)${count} passed, 0 failed")
  endforeach()
endforeach()

foreach(suite tosa-0.30 tosa-0.80 tosa-1.0 tosa-1.1 tosa-networks cmsis-nn tflite-layers)
  assay_check(${suite}/strict test ${suite} --strict)
endforeach()

set(small_problems --batch=benchdnn/conv/shapes_dilated_2d_unit-stride_padding)
foreach(driver conv deconv matmul)
  assay_check(benchdnn/${driver}-smoke ${driver} --batch=benchdnn/${driver}/test_${driver}_smoke)
endforeach()
assay_check(benchdnn/small-problems conv
  --dir=FWD_B,FWD_D,FWD_I,BWD_D,BWD_W,BWD_WB ${small_problems}
  --dir=FWD_B --dt=bf16,f16 ${small_problems}
  --dt=s8,u8:s8:u8 --attr-scales=wei:per_oc ${small_problems})
