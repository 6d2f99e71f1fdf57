description: High-Performance Linpack
aliases: [linpack]
programs: [xhpl, 'xhpl_*', 'xhpl.*', rochpl, hpcc]
# If HPL.dat sends the report to a file, write preset: {name: hpl, from: HPL.out}.
output:
  - {when: '(?:^|[ /])hpcc(?: |$)', from: hpccoutf.txt}
metrics:
  # Of several problems the best counts, as it does for the TOP500.
  rate:
    pattern: '^W[RC]\w+(?: +\d+){4} +\S+ +(\S+)'
    take: max
    unit: GFLOP/s
    total: true
  solve: {pattern: '^W[RC]\w+(?: +\d+){4} +(\S+)', take: sum, unit: s}
  # By variant, N and NB, each on its best grid.
  problem:
    pattern: '^(?<name>W[RC]\w+ +\d+ +\d+) +\d+ +\d+ +\S+ +(?<value>\S+)'
    take: max
    unit: GFLOP/s
    total: true
    optional: true
  # From a build with -DHPL_DETAILED_TIMING.
  timer:
    pattern: '^(?:\+ )?Max aggregated wall time (?<name>\w[\w ]*?)[ .]*: +(?<value>\S+)'
    take: sum
    unit: s
    optional: true
primary: rate
expect:
  output: '\.\.\.\.\.\. PASSED'
  absent: ['\.\.\.\.\.\. FAILED', '^ *[1-9]\d* tests skipped because of illegal input values\.']
  ranks:
    count: '^W[RC]\w+ +\d+ +\d+ +(\d+) +(\d+) '
    advice: make P times Q in its input the number of ranks, for which `stage.template` can write that
