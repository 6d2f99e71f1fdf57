description: STREAM within HPC Challenge
aliases: [stream]
programs: [hpcc]
output:
  - {from: hpccoutf.txt}
metrics:
  # All ranks run it at once, and the report has their average.
  per_rank: {pattern: '^StarSTREAM_(?<name>Copy|Scale|Add|Triad)=(?<value>\S+)', unit: GB/s}
  triad_per_rank: {pattern: '^StarSTREAM_Triad=(\S+)', unit: GB/s}
  triad: {expression: 'triad_per_rank * ranks', unit: GB/s, total: true}
primary: triad
expect:
  output: 'Solution Validates'
  absent: 'Failed Validation'
  ranks:
    count: '^CommWorldProcs=(\d+)'
