campaign_library(base JSON_C m)
