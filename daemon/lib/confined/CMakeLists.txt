pkg_search_module(LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua54 lua>=5.3)
campaign_library(confined base model PkgConfig::LUA)
