cmake_minimum_required(VERSION 3.25)
project(stripes LANGUAGES C)

find_package(assay 0.1 REQUIRED)

add_executable(stripes stripes.c)
target_link_libraries(stripes PRIVATE assay::cmsis_nn)
