# CPack runs this on the installed files, before it packs them: it makes them as Debian wants them.
set(usr ${CPACK_TEMPORARY_DIRECTORY}/usr)
set(doc ${usr}/share/doc/campaignd)

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${CPACK_TOPLEVEL_DIRECTORY}
    OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

# CPack's own scan would make libslurm a dependency. Without it, the daemon goes through sbatch.
function(find_dependencies)
  file(GLOB programs ${usr}/bin/* ${usr}/libexec/campaignd/*)
  list(TRANSFORM programs REPLACE "(.*/campaign-slurm)$" "-dRecommends;\\1;-dDepends")
  file(WRITE ${CPACK_TOPLEVEL_DIRECTORY}/debian/control "")
  file(MAKE_DIRECTORY ${CPACK_TEMPORARY_DIRECTORY}/DEBIAN)
  run(dpkg-shlibdeps -O ${programs})
  file(REMOVE_RECURSE ${CPACK_TEMPORARY_DIRECTORY}/DEBIAN)
  foreach(field Depends Recommends)
    string(TOUPPER ${field} name)
    if(output MATCHES "shlibs:${field}=([^\n]*)")
      set(CPACK_DEBIAN_PACKAGE_${name} "${CMAKE_MATCH_1}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# What is built into the programs brings the notice of the package that it came from.
function(add_notices)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/copyright ${doc}/copyright COPYONLY)
  foreach(file ${CPACK_CAMPAIGN_BUILT_IN})
    run(dpkg-query --search ${file})
    string(REGEX MATCH "^[^:]*" package "${output}")
    configure_file(/usr/share/doc/${package}/copyright ${doc}/copyright.${package} COPYONLY)
  endforeach()
  file(REMOVE ${doc}/LICENSE)
  file(CREATE_LINK ../../common-licenses/GPL-3 ${doc}/LICENSE SYMBOLIC)
endfunction()

find_dependencies()
add_notices()
file(RENAME ${usr}/share/zsh/site-functions ${usr}/share/zsh/vendor-completions)
run(gzip -9nr ${usr}/share/man)
run(chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY})
