pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)
# RHEL 8's libmagic has no pkg-config file.
find_library(MAGIC_LIBRARY magic REQUIRED)
campaign_library(formats core confined PkgConfig::EXPAT YAML ${MAGIC_LIBRARY})
