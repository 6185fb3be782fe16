cmake_minimum_required(VERSION 3.20)
project(tally LANGUAGES CXX)

find_package(puntobanco REQUIRED)
add_executable(tally main.cpp)
target_link_libraries(tally PRIVATE puntobanco::puntobanco)
