description: GROMACS
aliases: [gmx]
programs: ['gmx mdrun', 'gmx_* mdrun', mdrun, 'mdrun_*']
output:
  - {when: ' -noappend\b', from: '*.part*.log'}
  - {when: ' -g ([^-\s]\S*?)(?:\.log)?(?: |$)', from: $1.log}
  - {when: ' -deffnm (\S+)', from: $1.log}
  - {when: 'mdrun', from: md.log}
  # A script hides the options.
  - {from: '*.log'}
metrics:
  # Unlike the time, this holds when -maxh ends the run or -resethway restarts its clock.
  performance: {pattern: '^Performance: +(\S+)', take: last, unit: ns/day, better: higher}
  wall: {pattern: '^ +Time: +\S+ +(\S+)', take: last, unit: s}
  # The rows above "Total". A star marks those that separate PME ranks spend.
  timer:
    pattern: |-
      (?x)^\ (?<name>\w.{0,24}?) (?:\ \*)? \ +(?:\d+\ +\d+\ +\d+\ +)? (?<value>\d+\.\d{3})
      \ +[\d.]+\ +[\d.]+$ (?=(?:\R\ \w.*)*\R-+\R\ Total(?:\ +[\d.]+){3}$)
    take: last
    unit: s
    optional: true
  # The rows below it, into which "PME mesh" divides.
  pme:
    pattern: |-
      (?x)^\ PME\ (?<name>\w.{0,20}?) \ +\d+\ +\d+\ +\d+\ + (?<value>\d+\.\d{3})
      \ +[\d.]+\ +[\d.]+$ (?!(?:\R\ \w.*)*\R-+\R\ Total\ )
    take: last
    unit: s
    optional: true
primary: performance
expect:
  output: '^Finished mdrun|^Performance:'
  absent: ['^Fatal error:', '^Received the \S+ (?:\S+ )?signal']
