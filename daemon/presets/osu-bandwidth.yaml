description: OSU Micro-Benchmarks of bandwidth
aliases: [osu]
programs: ['osu_*bw*']
metrics:
  peak_bandwidth: {pattern: '^\d+ +(\d+\.\d+)', take: max, unit: MB/s, total: true}
  # By the size of the message, in bytes.
  bandwidth: {pattern: '^(?<name>\d+) +(?<value>\d+\.\d+)', take: first, unit: MB/s, total: true}
primary: peak_bandwidth
expect:
  # The rows have no unit, so the heading must name this one.
  output: '^# Size +(?:(?:Bi-)?Bandwidth \()?MB/s'
  absent: ['DATA VALIDATION ERROR', '^\d+ .* Fail\b']
