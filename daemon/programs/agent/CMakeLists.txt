campaign_library(agent base os stats core reading launch identity profilers schedulers)
campaign_helper(campaign-agent agent)
# Bound lazily, it would fetch back the tables of symbols that work.c sheds.
target_link_options(campaign-agent PRIVATE LINKER:-z,now)

# The agent holds this library as bytes. It is loaded into shells, which have no sanitizer.
add_library(shell-watch MODULE shells/preload/library.c shells/programs.c)
target_compile_options(shell-watch PRIVATE -fvisibility=hidden -fno-sanitize=all)
# Bound lazily, its symbols would be looked up again in each of a shell's forks.
target_link_options(shell-watch PRIVATE -s LINKER:-z,now -fno-sanitize=all)
target_link_libraries(shell-watch PRIVATE ${CMAKE_DL_LIBS})
set(library ${CMAKE_CURRENT_BINARY_DIR}/libshell-watch.so)
# Link-time optimisation would lose the labels of its assembly.
set_source_files_properties(shells/watch.c PROPERTIES COMPILE_OPTIONS -fno-lto
                            COMPILE_DEFINITIONS WATCH_LIBRARY="${library}" OBJECT_DEPENDS ${library})
add_dependencies(agent shell-watch)
