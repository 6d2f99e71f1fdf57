description: Kripke
programs: [kripke, 'kripke.*']
metrics:
  solve: {pattern: '^ +Solve +\d+ +(\S+)', unit: s}
  # It makes the problem before it solves it.
  generate: {pattern: '^ +Generate +\d+ +(\S+)', unit: s, optional: true}
  timer: {pattern: '^  (?!Generate )(?<name>[A-Za-z]\w*) +\d+ +(?<value>\d+\.\d{5})\b', unit: s}
  throughput: {pattern: '^ +Throughput: +(\S+)', unit: unknowns/s, total: true, optional: true}
primary: solve
expect:
  # Before version 1.2, the timers are the last that it prints.
  output: '^END$|^Timers:'
  ranks:
    count: 'Total MPI tasks: +(\d+)'
