programs_with(toy-goal doubling.c core)
