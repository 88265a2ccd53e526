cmake_minimum_required(VERSION 3.25)
project(classify LANGUAGES CXX)

find_package(assay 0.1 REQUIRED)

add_executable(classify classify.cc)
target_link_libraries(classify PRIVATE assay::assay)
