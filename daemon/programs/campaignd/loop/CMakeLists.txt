pkg_check_modules(UV REQUIRED IMPORTED_TARGET libuv)
campaign_library(loop store schedulers launch PkgConfig::UV Threads::Threads)
