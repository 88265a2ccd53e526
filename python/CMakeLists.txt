find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cc)
nanobind_add_module(_assay NB_SUPPRESS_WARNINGS ${sources})
assay_configure(_assay)
target_link_libraries(_assay PRIVATE assay_cli)
if(LINUX)
  # The module exports nothing of its libraries, and so calls them directly.
  target_link_options(_assay PRIVATE LINKER:--exclude-libs,ALL)
endif()

# The wheel carries the libraries that are shared, beside the module.
set_target_properties(_assay PROPERTIES INSTALL_RPATH ${origin})
install(TARGETS _assay LIBRARY DESTINATION assay COMPONENT python EXCLUDE_FROM_ALL)
assay_carry_dependencies(DESTINATION assay COMPONENT python EXCLUDE_FROM_ALL)
file(GLOB nanobind_license ${nanobind_ROOT}/../../nanobind-*.dist-info/licenses/LICENSE)
install(DIRECTORY ${ASSAY_LICENSES} ${ASSAY_RUNNER} DESTINATION assay COMPONENT python
  EXCLUDE_FROM_ALL)
install(FILES ${nanobind_license} DESTINATION assay/licenses/nanobind COMPONENT python
  EXCLUDE_FROM_ALL)
