description: OSU Micro-Benchmarks of latency
aliases: [osu-latency]
programs:
  ['osu_*lat*', 'osu_*reduce*', 'osu_*gather*', 'osu_*scatter*', 'osu_*alltoall*', 'osu_*bcast*',
   'osu_*barrier*']
metrics:
  # The first row: that of the smallest message, or the only one of a barrier.
  small_latency:
    pattern: |-
      (?x)^\#\ (?:Size\ +)? (?:(?:Avg\ )?Latency\ ?|Overall)\(us\).*\R (?:\#.*\R)* \d*\ +(\S+)
    take: first
    unit: us
  # By the size of the message, in bytes.
  latency:
    pattern: '^(?<name>\d+) +(?<value>\d+\.\d+)'
    take: first
    unit: us
    optional: true
primary: small_latency
expect:
  absent: ['DATA VALIDATION ERROR', '^\d+ .* Fail\b']
