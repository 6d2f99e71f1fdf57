pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
campaign_library(store core os PkgConfig::SQLITE)

# sql/NNN-*.sql, in order, become the strings of migrations.inc.
file(GLOB migrations CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/sql/*.sql)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${migrations})
set(strings "")
foreach(migration ${migrations})
  file(READ ${migration} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND strings "\"${bytes}\",\n")
endforeach()
file(GENERATE OUTPUT migrations.inc CONTENT "${strings}")
target_include_directories(store PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
