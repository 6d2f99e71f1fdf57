pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET libmicrohttpd)
campaign_library(api loop formats web profilers PkgConfig::MICROHTTPD)
