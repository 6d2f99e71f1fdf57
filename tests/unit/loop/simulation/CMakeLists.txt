# The daemon's own loop, store and core, with all that they ask of the machine answered by a model.
add_executable(loop-simulation cluster.c machine.c main.c)
target_include_directories(loop-simulation PRIVATE ../..)
target_link_libraries(loop-simulation PRIVATE loop PkgConfig::CMOCKA)
add_test(NAME loop-simulation COMMAND loop-simulation)
