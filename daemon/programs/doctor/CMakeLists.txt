campaign_library(doctor launch profilers schedulers)
campaign_helper(campaign-doctor doctor)
