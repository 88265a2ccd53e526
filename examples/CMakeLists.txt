add_executable(assay_demo EXCLUDE_FROM_ALL demo.cc)
assay_configure(assay_demo)
target_link_libraries(assay_demo PRIVATE assay::assay)

# Each folder is a project of its own, for an installed Assay. This shows cpp/ to the linter.
add_executable(assay_classify EXCLUDE_FROM_ALL cpp/classify.cc)
assay_configure(assay_classify)
target_link_libraries(assay_classify PRIVATE assay::assay)

add_custom_target(demo
  COMMAND assay_demo shapes.tosa triangle.npy
  COMMAND ${CMAKE_COMMAND} -E echo "The program is $<TARGET_FILE:assay_program>"
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM USES_TERMINAL)
add_dependencies(demo assay_program assay_shared assay_cmsis_nn)  # All that is installed.
