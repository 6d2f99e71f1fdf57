foreach(part store loop web api service)
  add_subdirectory(${part})
endforeach()

add_executable(campaignd main.c)
target_link_libraries(campaignd PRIVATE service)
install(TARGETS campaignd)
