description: miniQMC
programs: [miniqmc, 'miniqmc_*']
metrics:
  # Each rank and thread brings a walker of its own, so the time stays the same when all is well.
  throughput: {pattern: '^Total throughput .* = *(\S+)', total: true}
  total: {pattern: '^Total +(\d+\.\d{4}) ', unit: s}
  # This comes before the total.
  setup: {pattern: '^Setup +(\d+\.\d{4}) ', unit: s, optional: true}
  # Without what it calls. A routine that is called from several places is added up.
  timer:
    pattern: '^(?!Setup ) *(?<name>\S.*?) +-?\d+\.\d{4} +(?<value>-?\d+\.\d{4}) +\d+ +\d+\.\d+$'
    take: sum
    unit: s
    optional: true
primary: throughput
scaling: weak
expect:
  output: '^(?:Stack timer|Flat) profile'
  ranks:
    count: '^MPI processes = (\d+)'
