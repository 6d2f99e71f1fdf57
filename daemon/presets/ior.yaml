description: IOR
programs: [ior, IOR]
metrics:
  # The first row of the summary: the best repetition of writing or, if the run only reads, of that.
  bandwidth:
    pattern: '^Operation +Max ?\(MiB\).*\R(?:-.*\R)?(?:write|read) +(\S+)'
    take: first
    unit: MiB/s
    total: true
  # The summary's rows are longer than those of the repetitions.
  operation:
    pattern: '^(?<name>write|read) +(?<value>\S+)(?:(?: +\S+){15}|.* EXCEL$)'
    take: first
    unit: MiB/s
    total: true
  # Those of the operation that `bandwidth` is of.
  timer:
    pattern: |-
      (?x)^(?<name>write|read(?!(?s:.*?)^write\ )) (?:\ +\S+){3,5}
      \ +(?<open>\S+) \ +(?<transfer>\S+) \ +(?<close>\S+) \ +\S+ \ +\d+\ *$
    take: mean
    unit: s
    optional: true
primary: bandwidth
# Each rank has a block of its own.
scaling: weak
expect:
  output: '^(?:Finished|Run finished) *:'
  absent: '(?i)incorrect data on (?:write|read)'
  ranks:
    count: '^[ \t]*(?:tasks|clients) +[=:] (\d+)'
