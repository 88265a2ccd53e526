cmake_minimum_required(VERSION 3.25)
project(golden LANGUAGES C)

find_package(assay 0.1 REQUIRED)

add_executable(golden golden.c)
target_link_libraries(golden PRIVATE assay::assay)
