campaign_library(planner formats launch identity profilers backends)
campaign_helper(campaign-plan planner)
