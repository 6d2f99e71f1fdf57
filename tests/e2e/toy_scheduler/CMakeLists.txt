programs_with(toy toy.c schedulers)
