description: NAS Parallel Benchmarks
aliases: [npb]
programs:
  ['[bcdefilmsu][tgcpsua].[SWA-F]', '[bcdefilmsu][tgcpsua].[SWA-F].*', '[bls][tup]-mz.[SWA-F].*']
metrics:
  benchmark: {pattern: '^ Time in seconds *= *(\S+)', unit: s}
  rate: {pattern: '^ Mop/s total *= *(\S+)', unit: Mop/s, total: true}
  # With NPB_TIMER_FLAG=1, or a file timer.flag. Under MPI it is the average over the ranks.
  # IS initializes and sorts outside its benchmark.
  timer:
    pattern: |-
      (?x)^(?| \ timer\ +\d+\ ?\((?<name>[^)\n]+)\)\ ?:\ +(?:[\d.]+\ +[\d.]+\ +)? (?<value>[\d.]+)
             | \ +(?!Initialization|Sorting)
               (?<name>\w[^:\n]{0,20}):\ *(?<value>[\d.]+)\ +\(\ *[\d.]+%\) )
    unit: s
    optional: true
primary: benchmark
expect:
  output: '^ Verification *= *SUCCESSFUL'
  absent: '^ Verification *= *UNSUCCESSFUL'
  ranks:
    count:
      - '^ Active processes *= *(\d+)'
      - '^ Total processes *= *(\d+)\b(?! *\R Active)'
      # The serial version and that for OpenMP.
      - '^ Total threads *=|^ Time in seconds .*\R Mop/s total'
    advice: use the MPI version, at a number of ranks that the benchmark can divide its work among
