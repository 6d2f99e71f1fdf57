# For a Slurm outside the system's directories, give its prefix in CMAKE_PREFIX_PATH.
find_path(SLURM_INCLUDE_DIR slurm/slurm.h)
find_library(SLURM_LIBRARY slurm)
if(NOT SLURM_INCLUDE_DIR OR NOT SLURM_LIBRARY)
  message(STATUS "libslurm was not found: campaign-slurm will not be built")
  return()
endif()

campaign_helper(campaign-slurm schedulers ${SLURM_LIBRARY} ${CMAKE_DL_LIBS})
target_include_directories(campaign-slurm SYSTEM PRIVATE ${SLURM_INCLUDE_DIR})
set_target_properties(campaign-slurm PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

# From 25.11 on, one structure after another moves job_id into step_id.
include(CheckStructHasMember)
set(CMAKE_REQUIRED_INCLUDES ${SLURM_INCLUDE_DIR})
check_struct_has_member(submit_response_msg_t job_id slurm/slurm.h RESPONSE_HAS_JOB_ID)
check_struct_has_member(slurm_job_info_t job_id slurm/slurm.h RECORD_HAS_JOB_ID)
target_compile_definitions(campaign-slurm PRIVATE
  RESPONSE_JOB_ID=$<IF:$<BOOL:${RESPONSE_HAS_JOB_ID}>,job_id,step_id.job_id>
  RECORD_JOB_ID=$<IF:$<BOOL:${RECORD_HAS_JOB_ID}>,job_id,step_id.job_id>)
