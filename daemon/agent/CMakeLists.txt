campaign_library(agent base os stats core launch identity profilers)
campaign_helper(campaign-agent agent)
