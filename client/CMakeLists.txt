pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl)

file(GLOB sources CONFIGURE_DEPENDS commands/*.c common/*.c completion/*.c display/*.c views/*.c)
add_library(client STATIC ${sources})
target_include_directories(client PUBLIC .)
target_link_libraries(client PUBLIC os core schedulers PkgConfig::CURL YAML)

add_executable(campaignctl main.c)
target_link_libraries(campaignctl PRIVATE client)
install(TARGETS campaignctl DESTINATION ${CMAKE_INSTALL_BINDIR})

foreach(program campaignctl campaignd)
  install(FILES completion/${program}.bash RENAME ${program}
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES completion/${program}.zsh RENAME _${program}
    DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
endforeach()

add_executable(campaign-manual manual/main.c manual/roff.c)
target_link_libraries(campaign-manual PRIVATE client)
