cmake_minimum_required(VERSION 3.13)
project(user C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(PERFDATA REQUIRED IMPORTED_TARGET perfdata>=1.0)

add_executable(verdict verdict.c)
target_link_libraries(verdict PkgConfig::PERFDATA)
