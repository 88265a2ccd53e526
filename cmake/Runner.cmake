# The program carries the sources in runner/, so that `assay hunt --write-runner` needs no other file.
set(ASSAY_RUNNER ${PROJECT_SOURCE_DIR}/runner)
file(GLOB_RECURSE runner_files CONFIGURE_DEPENDS RELATIVE ${ASSAY_RUNNER}
  ${ASSAY_RUNNER}/*.[ch] ${ASSAY_RUNNER}/*.ld ${ASSAY_RUNNER}/*.md ${ASSAY_RUNNER}/*.py)
set(runner_rows "")
foreach(name IN LISTS runner_files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ASSAY_RUNNER}/${name})
  file(READ ${ASSAY_RUNNER}/${name} text)
  string(APPEND runner_rows "{\"${name}\", R\"source(${text})source\"},\n")
endforeach()
file(CONFIGURE OUTPUT ${ASSAY_GENERATED}/runner_sources.inc CONTENT "@runner_rows@" @ONLY)
