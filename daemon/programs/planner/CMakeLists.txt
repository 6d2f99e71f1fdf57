campaign_library(planner formats reading launch identity profilers schedulers)
campaign_helper(campaign-plan planner)
