description: OpenFOAM
aliases: [foam]
programs: ['*Foam', foamRun, foamMultiRun]
metrics:
  # Its own clock is too coarse for a short run, so this is the time of the longest rank.
  wall: {expression: 'time - (launch_time or 0)', unit: s}
  # The solver's wall time, in whole seconds.
  clock: {pattern: '^ExecutionTime = .* ClockTime = (\S+)', take: max, unit: s}
  # Despite its name, this is the CPU time of the first rank, which leaves out what it waits for.
  execution_cpu: {pattern: '^ExecutionTime = (\S+)', take: max, unit: s}
  # Of the linear solvers. More of them at a larger scale are work that the division has added.
  iterations:
    pattern: 'Solving for (?<name>[^,\n]+), Initial .* No Iterations (?<value>\d+)'
    take: sum
    optional: true
primary: wall
expect:
  output: '^End *$'
  absent: ['FOAM FATAL', 'Initial residual = -?nan']
  ranks:
    count: '^nProcs *: *(\d+)'
    advice: add -parallel to the solver's arguments, and run decomposePar in `before_each`
