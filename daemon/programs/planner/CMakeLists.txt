campaign_library(planner formats launch identity profilers schedulers)
campaign_helper(campaign-plan planner)
