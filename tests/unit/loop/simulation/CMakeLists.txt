# The daemon's own loop, store and core, with all that they ask of the machine answered by a model.
add_executable(loop-simulation cluster.c machine.c main.c)
target_include_directories(loop-simulation PRIVATE ../..)
target_link_libraries(loop-simulation PRIVATE loop PkgConfig::CMOCKA)
foreach(name
    clock_now clock_monotonic log_line workers_run
    uv_timer_init uv_timer_start uv_timer_get_due_in uv_is_active uv_close
    sqlite3_open_v2 store_begin store_commit
    scheduler_find file_read file_replace file_sha256 directory_create claim_take claim_read)
  target_link_libraries(loop-simulation PRIVATE -Wl,--wrap=${name})
endforeach()
add_test(NAME loop-simulation COMMAND loop-simulation)
