description: OpenFOAM
aliases: [foam]
programs: ['*Foam', foamRun, foamMultiRun]
metrics:
  # Wall time, in whole seconds.
  clock: {pattern: '^ExecutionTime = .* ClockTime = (\S+)', take: max, unit: s}
  # Despite its name, this is the CPU time of the first rank, which leaves out what it waits for.
  execution_cpu: {pattern: '^ExecutionTime = (\S+)', take: max, unit: s}
  # Of the linear solvers. More of them at a larger scale are work that the division has added.
  iterations:
    pattern: 'Solving for (?<name>[^,\n]+), Initial .* No Iterations (?<value>\d+)'
    take: sum
    optional: true
primary: clock
expect:
  output: '^End *$'
  absent: ['FOAM FATAL', 'Initial residual = -?nan']
