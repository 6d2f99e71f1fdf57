pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_search_module(LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua54 lua>=5.3)
pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)
# RHEL 8's libmagic has no pkg-config file.
find_library(MAGIC_LIBRARY magic REQUIRED)
campaign_library(formats core PkgConfig::EXPAT PkgConfig::YAML PkgConfig::LUA ${MAGIC_LIBRARY})
