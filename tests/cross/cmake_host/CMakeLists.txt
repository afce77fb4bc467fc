cmake_minimum_required(VERSION 3.16)
project(host C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(fsmbot REQUIRED IMPORTED_TARGET fsmbot)

add_executable(host main.c)
target_link_libraries(host PRIVATE PkgConfig::fsmbot)
